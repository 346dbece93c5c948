"""Paths: the exact search at one price, and the router that also calls on `journeys`."""
