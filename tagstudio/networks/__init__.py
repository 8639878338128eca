"""Pretrained networks: where their files are, and how each is run."""
