"""The flow field of a mesh, by continuous Dijkstra. `build` runs the search, and `sample` reads its result."""
