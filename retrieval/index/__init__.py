"""The search index: immutable files that can be made again from the database."""
