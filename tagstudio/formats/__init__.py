"""Users' tables and folders in, results out: one module per format."""
