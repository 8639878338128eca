"""The table of recordings."""
