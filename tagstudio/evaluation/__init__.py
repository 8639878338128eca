"""Splits, measures and curves, computed from scores alone."""
