"""One HTML page that shows a drawing in 3D, and needs nothing else."""
