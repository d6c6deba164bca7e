"""Writes a page's content as plain text and as Markdown. What was text on the page stays text in both."""
