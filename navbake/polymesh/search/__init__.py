"""Path search: Polyanya with an ALT heuristic. `router` is the entry point, and `polyanya` has the search loop."""
