"""The public verbs, and `Results`."""
