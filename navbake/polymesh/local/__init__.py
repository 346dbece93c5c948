"""Local queries, which cross portals from a start polygon and search no path.

They answer what Detour's raycast, moveAlongSurface and findDistanceToWall do. `costs` is a query filter: the cost
factor of each zone, infinite where it is excluded. A function that takes MOVE records has a row of them per filter.
"""
