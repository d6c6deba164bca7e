"""Gets from one page of a list to the next, and to a form's results."""
