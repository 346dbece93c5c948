"""Triangles in, mesh data out. `pipeline` lists the stages."""
