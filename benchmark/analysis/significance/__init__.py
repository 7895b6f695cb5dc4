"""The statistical tests. `catalogue.py` lists them by name."""
