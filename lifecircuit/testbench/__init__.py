"""Benches, test vectors, scripts and waveforms, over the logic and over the cells."""
