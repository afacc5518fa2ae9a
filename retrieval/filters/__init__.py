"""The conditions of a query other than its sketch: times, areas, lines, speed and size."""
