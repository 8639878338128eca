"""Fitted models as arrays with a numpy forward pass."""
