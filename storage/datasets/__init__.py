"""Labelled tables: readers, the choice of target and features, and the public collections."""
