"""Office files and e-books, as simple HTML."""
