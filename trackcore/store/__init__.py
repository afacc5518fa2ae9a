"""The archive's database, which is the only truth: every other file can be made again from it."""
