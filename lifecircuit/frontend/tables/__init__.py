"""Truth tables as sources, and the sheets that they and test vectors are saved in."""
