"""Off-mesh links as arrays: their table, where they stand on the mesh, and their index by polygon."""
