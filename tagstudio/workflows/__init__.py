"""What the window and the command line both do, as functions that take a `Progress`."""
