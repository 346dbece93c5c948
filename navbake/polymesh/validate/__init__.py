"""Validates `MeshData`: its arrays, each polygon, and each pair of polygons."""
