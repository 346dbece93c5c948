"""What changed between two surfaces: ground, islands, settings, obstacles, areas and links."""
