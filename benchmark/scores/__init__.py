"""From a store or a table of scores to a `Comparison`."""
