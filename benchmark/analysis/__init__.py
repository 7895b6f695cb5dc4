"""From results to scores, counts and statistics. DataFrames go in and come out; nothing is formatted."""
