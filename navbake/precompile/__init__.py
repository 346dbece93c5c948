"""Fills the kernel cache ahead of use."""
