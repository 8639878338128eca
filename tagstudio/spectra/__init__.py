"""The one short-time Fourier transform, frequency scales and spectrogram tiles."""
