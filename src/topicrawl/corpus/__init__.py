"""Reading a crawl folder: its pages, its status, the story of a URL, and exports."""
