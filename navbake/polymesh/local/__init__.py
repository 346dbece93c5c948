"""Queries that walk straight: raycasts, sliding and the distance to a wall."""
