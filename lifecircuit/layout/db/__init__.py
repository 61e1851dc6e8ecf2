"""What is being laid out, and where it stands: shapes, blocks and the occupancy grid."""
