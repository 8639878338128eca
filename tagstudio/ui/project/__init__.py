"""Dialogs about the whole project: its labels, sources, tables, and recovery."""
