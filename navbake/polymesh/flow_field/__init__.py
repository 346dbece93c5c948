"""The flow field of a mesh: a wave that spreads from the goals, and the beams that it leaves in each polygon."""
