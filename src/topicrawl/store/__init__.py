"""The crawl folder: its databases and its archive."""
