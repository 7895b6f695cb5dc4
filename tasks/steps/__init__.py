"""The kinds of step, and running each once for all cells that share it."""
