"""Search, rank, compare and lay out a collection by its tags."""
