"""From results to scores, counts and statistics, as DataFrames. Nothing is formatted here."""
