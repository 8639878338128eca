"""The training data of each starter model."""
