"""The crawl folder: its database, its archive and what is exported from them."""
