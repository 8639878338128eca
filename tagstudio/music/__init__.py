"""Tuning, key, tempo, beats and sections, from one pass over a recording."""
