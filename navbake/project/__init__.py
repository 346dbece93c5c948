"""navbake.toml: a level, its settings, and the agents to bake it for."""
