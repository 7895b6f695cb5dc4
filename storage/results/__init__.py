"""The Parquet result store."""
