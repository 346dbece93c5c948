"""The grid's compiled loops. All points and lengths are in cells: cell (x, y) covers [x, x + 1) by [y, y + 1)."""
