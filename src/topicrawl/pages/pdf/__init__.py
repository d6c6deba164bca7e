"""PDFs, as simple HTML: from pieces of text to columns, tables, lines, paragraphs and sections."""
