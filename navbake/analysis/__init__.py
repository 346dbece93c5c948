"""Questions about a finished bake: why two points do not join, and what changed."""
