"""A screen as one generated block, which stands to the left of the core."""
