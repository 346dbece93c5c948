"""Utilities that know nothing of navigation: files, text, threads, warnings and progress."""
