"""From a window of audio to frames, and from frames to one vector."""
