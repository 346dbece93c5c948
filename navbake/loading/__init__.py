"""Turns a file into a NavMesh or a NavGrid."""
