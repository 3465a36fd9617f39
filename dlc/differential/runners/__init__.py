"""A runner per engine: generated code and rows in, answers out."""
