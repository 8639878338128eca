"""Find calls in a recording, and measure them."""
