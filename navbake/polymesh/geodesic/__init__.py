"""Paths and flow fields for `metric="ground"`, where a walk costs its length on the detail mesh, steps included.

They come from a Yao graph (Clarkson, STOC 1987) over corners and Steiner points: each node has an arc to the nearest
node that it sees in each of 32 cones. An arc is straight in plan, so level ground needs no nodes of its own.
"""
