"""What each object looks like: its colours, and the features that classifiers read."""
