"""A page's genre from its URL alone, after Priyatam, Iyengar, Perumal and Varma."""
