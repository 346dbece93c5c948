"""Validation of mesh data."""
