"""The `answers` extra: a transformer that embeds passages, and one that re-ranks them."""
