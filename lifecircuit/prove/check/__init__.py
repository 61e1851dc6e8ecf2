"""The logical half of the proof: that timed network against the source."""
