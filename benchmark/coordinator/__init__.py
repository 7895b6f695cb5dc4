"""One run, from missing cells to a merged store."""
