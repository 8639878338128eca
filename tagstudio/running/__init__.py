"""Run a job over many files, in worker processes or on a cluster, and resume it."""
