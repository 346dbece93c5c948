"""`NavMesh`, and the backend that joins the `Surface` interface to the arrays and kernels of `polymesh`."""
