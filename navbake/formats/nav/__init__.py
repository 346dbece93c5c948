"""The .nav file, which holds a mesh or a grid with its obstacles, areas and links."""
