"""Classes of object: labelling tracks, and training a classifier to label the rest."""
