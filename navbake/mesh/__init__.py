"""Mesh data, its validation and the queries on it."""
