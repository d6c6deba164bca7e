"""The site that the folders of `formats/format-1-refreshed.zip` were crawled from."""

from web import Reply, html


def fill(site):
    """Its pages have validators, so one that the crawl has dropped answers 304 if it is asked with them."""

    def tagged(body):
        return lambda hit: Reply(status=304) if "If-None-Match" in hit.headers else Reply(body, headers={"ETag": '"a"'})

    site.clear()
    site.update({f"/{n}": tagged(html(n)) for n in range(6)})
    site["/"] = tagged(html("front", ["/picture.png", *site]))
    site.robots("")
    return site
