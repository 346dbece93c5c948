"""The polygon mesh as arrays, and the kernels that validate, query and carve it."""
