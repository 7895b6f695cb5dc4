"""Each metric in all its forms."""
