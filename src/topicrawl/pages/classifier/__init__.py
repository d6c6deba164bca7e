"""Labels blocks from two views, one of their style and one of their words, after PARCELS (Lee, Kan and Lai, 2004)."""
