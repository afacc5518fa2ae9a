"""The bulk run: which files to index, in which order, and on which workers."""
