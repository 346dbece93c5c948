"""Pictures from above, a floor at a time."""
