"""The machine that the cells are: its timed network, its state, and the engines that follow it."""
