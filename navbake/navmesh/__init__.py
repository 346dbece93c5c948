"""`NavMesh`, and what carries the changes of a `Surface` over to a mesh."""
