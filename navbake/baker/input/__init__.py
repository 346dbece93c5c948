"""Phase 1: classifies the level's triangles, and finds its closed solids."""
