"""The proof of memories that are stored as gliders, for every address and all contents."""
