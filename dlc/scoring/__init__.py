"""Applying a rule file to many rows at once, and measuring how well it does."""
