"""Phase 1e, with `roughness`: replaces the faces of a tile by a few smooth ones in each cell."""
