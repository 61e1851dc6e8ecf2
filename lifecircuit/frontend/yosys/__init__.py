"""Yosys's netlists: its JSON, and RTLIL."""
