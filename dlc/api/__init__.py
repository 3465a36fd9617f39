"""The only layer that chains stages: a file per job."""
