"""Chooses what each memory is built from, and prepares those that are stored as gliders."""
