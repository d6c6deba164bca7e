"""The annotators. Each proposes labels for columns from one kind of evidence."""
