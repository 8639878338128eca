"""The SQLite project file: its tables, edits, undo, backups and recovery. All SQL is here."""
