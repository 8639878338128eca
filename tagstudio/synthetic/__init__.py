"""Synthetic music, bird calls and scenes, for the demo and the tests."""
