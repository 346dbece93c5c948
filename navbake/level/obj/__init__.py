"""Wavefront OBJ. Blocks of lines are parsed with numpy, so reading needs no compiled kernel."""
