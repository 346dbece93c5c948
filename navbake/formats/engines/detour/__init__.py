"""The .navmesh file of Detour."""
