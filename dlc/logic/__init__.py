"""Exact answers to "is there a row that passes these tests and fails those?"."""
