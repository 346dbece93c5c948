"""Turns polygons that other programs made into a valid mesh."""
