"""Bakes triangles into mesh data. `pipeline` runs the whole bake, and `tile` runs phases 2 to 7 on one tile."""
