"""Files and meshes in, one checked set of triangles out."""
