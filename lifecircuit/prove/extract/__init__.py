"""The physical half of the proof: from the cells to a timed network."""
