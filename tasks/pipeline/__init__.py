"""A cell: its steps in order, its score, and its rows in the store."""
