"""Repairs the polygons that other programs wrote, until they are a valid mesh."""
