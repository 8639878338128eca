"""Reviewing detections, and summing them up."""
