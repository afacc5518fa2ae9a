"""Files in, tracks out."""
