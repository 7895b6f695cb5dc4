"""Formatting: tables as text, figures, and the HTML report."""
