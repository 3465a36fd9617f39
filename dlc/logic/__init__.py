"""Reasoning about tests: is there a row that passes these and fails those?"""
