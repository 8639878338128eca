"""TagStudio: look, predict, correct, train and evaluate, on music and field recordings."""

__version__ = "0.1.0"
