"""Databases: how they quote names, the URLs that name them, and connections."""
