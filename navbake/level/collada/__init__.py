"""COLLADA, through pycollada. trimesh's wrapper of it loses node names, fans concave faces and skips broken meshes."""
