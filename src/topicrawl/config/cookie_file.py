"""Reads a cookies.txt file."""

import re
import time
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from topicrawl.errors import InputError
from topicrawl.inputs.text import read_text
from topicrawl.net.cookies import SetCookie
from topicrawl.urls.addresses import is_address
from topicrawl.urls.parsing import host_of, hostname_of, resolve
from topicrawl.urls.scope import site_of


def read_cookies(path: Path, starts: Iterable[str]) -> dict[str, list[SetCookie]]:
    """A browser's file has the cookies of all that its user visits. Only those of the start URLs' sites are taken."""
    sites: dict[str, set[str]] = defaultdict(set)  # The site of an IP address has a port, and a cookie has none.
    for start in starts:
        sites[site_of(f"http://{re.sub(r':[0-9]+$', '', host_of(start))}/")].add(site_of(start))
    found, lines, saved_at = defaultdict(list), read_text(path).splitlines(), path.stat().st_mtime
    for number, line in enumerate((line.strip().removeprefix("#HttpOnly_") for line in lines), 1):
        if not line or line.startswith("#"):
            continue
        cells = [cell.strip() for cell in [*line.split("\t" if "\t" in line else None, 6), ""][:7]]
        url = resolve(f"https://{cells[0].lstrip('.')}/")
        if len(cells) < 7 or not url or not re.fullmatch(r"-?[\d.]*", cells[4], re.ASCII):
            raise InputError(
                f"{path}, line {number}, is no cookie. Export the cookies as cookies.txt (Netscape format)."
            )
        _, has_subdomains, folder, is_secure, expiry, name, value = cells
        header = f"{name}={value}; Path={folder}"
        if is_secure.upper() == "TRUE":
            header += "; Secure"
        if has_subdomains.upper() == "TRUE" and not is_address(hostname_of(url)):
            header += f"; Domain={hostname_of(url)}"
        if not 0 < int(expiry.partition(".")[0][:18].rstrip("-") or 0) < time.time():
            for site in sites.get(site_of(url), ()):
                found[site].append(SetCookie(url, header, saved_at))
    if not found:
        raise InputError(
            f"{path} has no cookie for the start URLs' sites that has not expired. Log in and export anew."
        )
    return dict(found)
