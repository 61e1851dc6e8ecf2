"""The engine that runs a proved pattern a whole clock cycle at a time."""
