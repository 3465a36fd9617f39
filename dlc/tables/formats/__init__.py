"""A module for each way of storing a table. Each makes a `Source`."""
