"""COLLADA, through pycollada. Not through trimesh, which loses names, fans concave faces and skips bad meshes."""
