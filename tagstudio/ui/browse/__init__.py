"""The tabs under the spectrogram in the Browse workspace."""
