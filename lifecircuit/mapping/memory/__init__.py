"""Memories that are stored as gliders, built from junctions and delay lines."""
