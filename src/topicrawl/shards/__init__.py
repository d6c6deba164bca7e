"""A crawl as several whole engines, each with its own sites, under a controller that holds no page."""
