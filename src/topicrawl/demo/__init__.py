"""A small sample web, written for this project, for the demo and the tests."""
