"""The ground as one welded surface of triangles, for the formats that have no other way to give heights."""
