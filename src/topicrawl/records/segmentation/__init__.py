"""Finds a page's lists, and cuts them into records."""
