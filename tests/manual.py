"""A model-written manual of a database, in chapters, with the links that such manuals have."""

import random

_EVERYWHERE = "database server table data user option setting command value file system client".split()
CHAPTERS = {
    "queries": ("Queries", "query select join rows column filter sort aggregate expression subquery"),
    "backup": ("Backup and recovery", "backup restore recovery dump archive snapshot copy recover tape crash"),
    "login": ("Authentication", "password login authentication certificate credentials identity token ldap"),
    "network": ("Firewalls", "firewall port packet rule traffic block filter network allow"),
    "tunnel": ("VPN firewalls", "vpn tunnel firewall vpn encrypted gateway remote peer"),
    "types": ("Data types", "integer string boolean decimal timestamp array numeric character precision"),
    "tuning": ("Performance", "memory cache speed planner cost statistics parallel benchmark latency"),
}
PAGES_A_CHAPTER = 6
QUIET = "/p15"
"""In the chapter on backups, but it seldom says so."""


def paths_of(chapter):
    """Its table of contents first. The names say nothing."""
    number = list(CHAPTERS).index(chapter)
    return [f"/p{number}{page}" for page in range(PAGES_A_CHAPTER + 1)]


def publish_manual(site):
    contents = "".join(f'<li><a href="{paths_of(name)[0]}">{title}</a>' for name, (title, _) in CHAPTERS.items())
    site["/"] = f"<title>The manual</title><main><p>{_prose('/', _EVERYWHERE)}</p><ul>{contents}</ul></main>"
    for name, (title, vocabulary) in CHAPTERS.items():
        hub, *pages = paths_of(name)
        own = vocabulary.split()
        listed = "".join(f'<li><a href="{path}">Part {number}</a>' for number, path in enumerate(pages, 1))
        text = _prose(hub, own + _EVERYWHERE)
        site[hub] = f'<title>{title}</title><nav><a href="/">Up</a></nav><main><p>{text}</p><ul>{listed}</ul></main>'
        for number, path in enumerate(pages):
            near = "".join(f'<a href="{other}">Turn</a> ' for other in pages[max(0, number - 1) : number + 2])
            text = _prose(path, own[3:] + 2 * _EVERYWHERE if path == QUIET else own + _EVERYWHERE)
            navigation = f'<nav>{near}<a href="{hub}">Up</a> <a href="/">Home</a></nav>'
            site[path] = f"<title>Part {number + 1}</title>{navigation}<main><p>{text}</p></main>"
    return site


def _prose(seed, vocabulary):
    chance = random.Random(seed)
    return " ".join(f"The {' '.join(chance.choices(vocabulary, k=9))} is there." for _ in range(20))
