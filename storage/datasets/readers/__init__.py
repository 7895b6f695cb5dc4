"""From bytes to a raw table."""
