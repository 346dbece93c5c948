"""Crowds: agents that follow routes or flow fields on any `Surface`, and avoid each other by ORCA.

`crowd` is the public class, and `simulation` lists the stages of a step. Lengths are in the level's units, times are in
seconds, and everything behind the public classes is in the Z-up frame.
"""
