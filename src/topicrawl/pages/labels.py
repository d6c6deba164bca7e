"""The labels that a block can have."""

# The order is that of a model's outputs: a change here is a change of the models' format.
LABELS = (
    "main",
    "heading",
    "title",
    "caption",
    "author",
    "date",
    "source",
    "comment",
    "supporting",
    "supporting_links",
    "related",
    "navigation",
    "search",
    "ad",
    "newsletter",
    "image",
    "site_image",
    "footer",
    "other",
)
BODY_LABELS = LABELS[:2]
"""These make up a page's `text`."""
