"""What carries frames between two ends."""
