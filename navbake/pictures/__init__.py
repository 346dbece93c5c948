"""Pictures of a surface: from above as PNG and SVG, and in 3D as a page for a browser."""
