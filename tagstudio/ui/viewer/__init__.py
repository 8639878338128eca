"""Spectrogram, waveform, overview and transport."""
