"""Reads the files that users give, as people and spreadsheets save them."""
