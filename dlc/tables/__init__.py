"""Files and frames, read into typed columns."""
