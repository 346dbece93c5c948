"""The input of a bake: `Level`, and the readers that make one from files.

A format with several modules has a folder, whose entry point is its read.py.
"""
