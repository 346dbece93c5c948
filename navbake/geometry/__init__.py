"""Plain geometry that knows nothing of levels or meshes."""
