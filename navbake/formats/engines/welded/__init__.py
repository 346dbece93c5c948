"""Converts a mesh to welded triangles, for the formats that have no detail mesh: OBJ, glTF and Godot."""
