"""Reads the grids of other programs: Tiled, Moving AI, ROS, images and CSV."""
