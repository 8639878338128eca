"""What the built-in call detector is trained and scored on."""
