"""Running neural networks. PyTorch is loaded only in a process of its own: see `process`."""
