"""What queries are given and what they answer, on every kind of surface."""
