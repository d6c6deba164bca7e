"""Splits records into data units, and aligns those into columns."""
