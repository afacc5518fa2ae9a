"""A camera's routes: finding them, naming them, and putting tracks and sketches on them."""
