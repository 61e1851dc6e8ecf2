"""Running a compiled pattern: its switches, its clock cycles and its saved states."""
