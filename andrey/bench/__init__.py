"""The benchmark harness: campaigns in, records out, tables from the records."""
