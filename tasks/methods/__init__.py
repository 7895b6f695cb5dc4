"""What a method is, how it is built, and how it is asked."""
