"""The index of a crawl, ranking, facets, and what is learnt from searches."""
