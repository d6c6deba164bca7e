"""HTTP, robots.txt, sitemaps and feeds."""
