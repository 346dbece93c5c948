"""Says why two points do not join, or why one is not walkable, by measuring the source triangles.

Only the islands come from the mesh. For a route, `pipeline` draws `candidate_lines` between islands, measures each as a
`passage`, takes the `bottleneck_route` over them, tries `detours`, and proves a `remedy` by a trial bake. Points are in
the Z-up frame unless said otherwise, and lengths in the level's units. A "line" is a (2, 3) array: its two ends.
"""
