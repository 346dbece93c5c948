"""The lengths of the shortest paths between many starts and many goals, on a visibility graph that all share."""
