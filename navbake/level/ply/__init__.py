"""PLY. trimesh fans its concave faces, accepts cut-off text, and refuses binary faces of mixed sizes."""
