"""Wavefront OBJ. Whole blocks of lines are parsed as arrays, so there is no kernel to compile."""
