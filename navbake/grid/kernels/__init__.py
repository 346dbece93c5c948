"""The grid's compiled loops. They measure in cells: cell (x, y) runs from x up to x + 1, and from y up to y + 1."""
