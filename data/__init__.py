"""Small data files that ship with the package."""
