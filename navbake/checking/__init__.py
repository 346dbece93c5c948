"""Runs the checks of a navbake.toml on a fresh bake."""
