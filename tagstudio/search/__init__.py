"""Search raw audio for sounds like a few examples, and learn from yes and no."""
