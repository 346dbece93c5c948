"""General utilities: files, text, threads, warnings and progress. They import only navbake.errors."""
