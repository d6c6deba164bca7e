"""Around the URL classifier: users' files, evaluation, and the ways to a word list."""
