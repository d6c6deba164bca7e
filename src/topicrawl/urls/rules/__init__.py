"""Rules that tell from its URL that a page is a duplicate, learnt from pairs of pages with the same content."""
