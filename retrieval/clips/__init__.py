"""From a match to something to look at: clips, thumbnails and heat maps."""
