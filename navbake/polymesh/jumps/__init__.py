"""Generated links: the drops, jumps and climbs that a body can make from the outline of a mesh."""
