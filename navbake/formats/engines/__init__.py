"""Exports and imports meshes in the formats of other programs."""
