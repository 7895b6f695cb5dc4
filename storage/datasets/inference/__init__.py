"""From a raw table and the options to what each column is for."""
