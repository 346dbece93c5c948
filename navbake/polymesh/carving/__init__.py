"""Cuts obstacles and areas into a mesh, one baked polygon at a time. `terrain` ties the steps together."""
