"""The HTTP API: a thin layer on the operations that pages and commands call."""
