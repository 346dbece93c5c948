"""Graphs of explicit points, for flight, voxels and authored routes."""
