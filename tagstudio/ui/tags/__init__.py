"""The probability bars and the label editor."""
