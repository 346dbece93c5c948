"""Phase 7: the detail mesh, which gives the polygons their heights."""
