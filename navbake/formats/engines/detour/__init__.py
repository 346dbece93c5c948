"""The .navmesh file: a Detour tile set."""
