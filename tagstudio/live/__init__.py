"""Smooth a stream of live predictions into steady labels, and keep their history."""
