"""From the cells to a timed network, by way of the design rules."""
