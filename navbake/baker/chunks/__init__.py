"""Bakes a world into a folder of chunks, each a square of tiles, and streams them back."""
