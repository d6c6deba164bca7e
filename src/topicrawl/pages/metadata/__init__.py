"""Chooses a page's title, author, date and language from what it declares and what it shows."""
