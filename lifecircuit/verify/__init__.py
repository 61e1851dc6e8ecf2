"""Checks that simulate every cell."""
