"""Describing and choosing models."""
