"""Splits a bake into tiles, schedules them on workers, and caches the baked ones."""
