"""Search recorded video by the path that something took."""
