"""Reading and writing video, on one clock that the indexer and the clips share."""
