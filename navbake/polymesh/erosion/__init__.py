"""The ground of a wider body: the baked ground, less its own walls grown by the difference of the radii.

`erode.py` is the entry point. It cuts with the carver's tools, but takes the whole mesh as one subdivision.
"""
