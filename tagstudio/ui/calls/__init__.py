"""The Calls workspace: boxes on the spectrogram, in a table and in a gallery."""
