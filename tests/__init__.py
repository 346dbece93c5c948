"""Mirrors the package. `cases` holds whole scenes with known answers."""
