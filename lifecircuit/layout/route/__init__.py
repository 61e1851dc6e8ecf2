"""Detailed placement and routing, by negotiation."""
