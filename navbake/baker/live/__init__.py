"""Keeps the level of a live mesh, and bakes again the tiles that a change of its geometry touches."""
