"""Global placement: roughly where each node goes, and the shape of each fan-out tree."""
