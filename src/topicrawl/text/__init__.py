"""Words, stems, languages and embeddings, in any script."""
