"""The crawl loop: choose, fetch, read, judge, commit, learn."""
