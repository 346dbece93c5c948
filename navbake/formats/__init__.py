"""The .nav file, and the formats that a mesh is exported to."""
