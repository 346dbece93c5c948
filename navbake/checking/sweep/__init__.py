"""The body sweep: moves an upright cylinder along a path, and tests it against the source triangles, not the mesh.

It is a second opinion on the baker, so it shares no algorithm with `baker` or `geometry`, on purpose: a bug in shared
code would hide from it. It takes from them only two conventions, the slope tolerance and the Z-up frame.
"""
