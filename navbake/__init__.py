"""Bakes navigation meshes at the exact radius of an agent, and finds shortest paths on them."""
