"""Rewrites the many ways in which pages mark up code, maths, tabs and the like as one plain way for each."""
