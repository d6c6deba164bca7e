"""Parsing, comparing and bounding URLs."""
