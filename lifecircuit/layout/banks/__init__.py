"""Offline searches for the pieces that the banks of memories are made of."""
