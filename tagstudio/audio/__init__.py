"""Read and play audio, a block at a time."""
