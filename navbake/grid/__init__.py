"""`NavGrid`: a surface of square cells."""
