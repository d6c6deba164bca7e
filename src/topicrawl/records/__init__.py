"""Result records: finding a page's lists, splitting and aligning their records, naming columns, and wrappers."""
