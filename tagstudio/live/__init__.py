"""From a stream of scores to a steady label, and the record of what was heard when."""
