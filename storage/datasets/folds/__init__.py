"""Folds that came with the data."""
