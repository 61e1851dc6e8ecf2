"""Static timing, for estimated and for routed wires alike."""
