"""Bytes in and out: data set readers and the Parquet result store."""
