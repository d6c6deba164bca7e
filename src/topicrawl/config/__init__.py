"""A run's options: their schema, their files, and how they merge with those that a crawl has stored."""
