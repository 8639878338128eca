"""The SQLite project and the feature cache."""
