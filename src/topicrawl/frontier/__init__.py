"""What to fetch next, and where each URL stands."""
