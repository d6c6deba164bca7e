"""Users' own code: finding it by name, and calling it so that it can neither stall a crawl nor pass for ours."""
