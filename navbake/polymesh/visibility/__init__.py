"""The reduced visibility graph of a mesh: the corners that paths bend at, and the tangents between them."""
