"""Runs generated code on real engines and compares it with the interpreter."""
