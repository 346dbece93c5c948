"""PLY. Not through trimesh, which fans concave faces, accepts cut-off text and refuses mixed binary faces."""
