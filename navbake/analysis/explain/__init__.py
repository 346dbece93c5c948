"""Says why two points do not join, or why one is not walkable, by measuring the source triangles."""
