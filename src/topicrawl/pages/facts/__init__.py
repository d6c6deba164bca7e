"""Facts in text: kinds of value, typed values, and a page's attribute-value annotations."""
