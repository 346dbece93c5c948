"""Agents that follow routes and give way to each other. It knows only `Surface`."""
