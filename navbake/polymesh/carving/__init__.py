"""Cuts obstacles and areas into a mesh, one base polygon at a time. Lengths are in the level's units, with Z up.

`carver` runs the steps: `convex_parts` and `clip_regions` turn shapes into half-planes, `cut` and `patch` cut a polygon
by them, `cells` halves one that is large, and `live`, `tiles`, `rows`, `splice` and `islands` put its pieces
into the arrays that queries read.
"""
