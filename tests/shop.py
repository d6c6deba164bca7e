"""Result pages for tests: a bookshop with a search form, a pager and a page for each book."""

import random
from urllib.parse import parse_qs, urlsplit

from web import prose

AUTHORS = ["Premchand", "Mahadevi Varma", "Ruskin Bond", "Amrita Pritam", "R. K. Narayan"]
_WORDS = "river monsoon village garden winter journey market shadow letter mountain evening harvest".split()
MENU = "<nav><ul>{}</ul></nav>".format(
    "".join(f'<li><a href="#{word}">All about the {word} and more</a></li>' for word in _WORDS * 3)
)
FORM = """<form action="/search" role="search"><input type="hidden" name="lang" value="hi">
    <input name="q" aria-label="Search"><label>Author <input name="author"></label><button>Go</button></form>"""


def book(n):
    chance = random.Random(n)
    return {
        "title": f"The {' '.join(chance.sample(_WORDS, 3))}".title(),
        "author": AUTHORS[n % len(AUTHORS)],
        "price": f"₹{1000 + 37 * n:,}",
        "old_price": f"₹{1500 + 37 * n:,}" if n % 3 == 0 else "",
        "date": f"{n % 27 + 1} March 20{10 + n % 14}",
    }


def card(n):
    own = book(n)
    old = f"<del>{own['old_price']}</del> " if own["old_price"] else ""
    return f"""<div class="c{n % 2} card"><a href="/book/{n}"><img src="/covers/{n}.jpg" alt=""></a>
        <h3><a href="/book/{n}">{own["title"]}</a></h3><p>by {own["author"]}</p>
        <div>{old}<b>{own["price"]}</b></div><div>{own["date"]}</div><button>Add to cart</button></div>"""


def page(content, after=""):
    footer = "<footer><a href='#a'>About us</a> <a href='#p'>Privacy</a></footer>"
    return f"<title>Books</title>{MENU}{FORM}<main><h1>Books</h1>{content}{after}</main>{footer}"


def listing(numbers, next_page=None):
    pager = f'<p><a href="{next_page}">Next ›</a></p>' if next_page else ""
    return page(f'<div class="grid">{"".join(map(card, numbers))}</div>', pager)


def book_page(n):
    facts = f"<table><tr><th>Pages<td>{100 + n}<tr><th>Binding<td>Paperback</table><p>ISBN: 81-7028-{n:03}-X</p>"
    return f"<title>{book(n)['title']}</title><main><h1>{book(n)['title']}</h1><p>{prose(n)}</p>{facts}</main>"


def open_shop(site, pages=3, size=6):
    def search(hit):
        asked = parse_qs(urlsplit(hit.path).query)
        return listing([n for n in range(30) if asked.get("author", [""])[0] in book(n)["author"]])

    for n in range(pages):
        site[f"/list/{n}"] = listing(range(n * size, (n + 1) * size), f"/list/{n + 1}" if n + 1 < pages else None)
    site.update({f"/book/{n}": book_page(n) for n in range(pages * size)})
    missing = site.otherwise
    site.otherwise = lambda hit: search(hit) if hit.path.startswith("/search?") else missing
    return site
