"""Moves a physical body along a route, against the source triangles and not the mesh."""
