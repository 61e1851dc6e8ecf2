"""The engine that runs a compiled pattern glider by glider, and still gives its exact cells."""
