"""The proof for all inputs: the network that the cells are, against the source."""
