"""From the bytes of a page to its text, metadata, links and fingerprint."""
