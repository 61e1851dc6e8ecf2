"""Finds the words in a netlist, and chooses which of them travel on one lane."""
