"""Mesh data, and the kernels that check, query and carve it."""
