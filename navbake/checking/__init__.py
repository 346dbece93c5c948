"""Holds a bake to the checks of its navbake.toml."""
