"""Searches for tight blocks: `python -m lifecircuit.layout.discover FOLDER [NAME]...`."""
