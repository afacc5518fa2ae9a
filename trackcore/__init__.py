"""The common ground: cameras, videos and tracks, their store, and the footage reader."""
