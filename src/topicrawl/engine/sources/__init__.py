"""What feeds the pipeline: a crawl, a refresh, an import or a second reading of the archive."""
