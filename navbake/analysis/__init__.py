"""Questions about a finished bake: why two points do not join, what changed, and its statistics."""
