"""What every kind of surface shares: its obstacles, areas and links, their changes, and placement checks."""
