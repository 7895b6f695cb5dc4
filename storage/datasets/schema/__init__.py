"""What each column means, and applying that to a raw table."""
