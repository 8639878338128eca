"""What is done to a project: add, label, train, scan, review and export."""
