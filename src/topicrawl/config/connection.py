"""Reads the options that say how to connect: proxies, headers for every site, and certificates."""

import re
import ssl
import urllib.request
from pathlib import Path
from urllib.parse import urlsplit

from topicrawl.config.settings import Settings
from topicrawl.errors import InputError
from topicrawl.net.options import DIRECT, FetchOptions
from topicrawl.urls.parsing import resolve


def fetch_options(settings: Settings, secret_proxy: str | None = None) -> FetchOptions:
    headers, proxies = (
        dict(header.split(": ", 1) for header in settings.headers),
        _proxies(secret_proxy or settings.proxy),
    )
    authorities = _authorities(Path(settings.ca_file)) if settings.ca_file else None
    return FetchOptions(settings.user_agent, settings.timeout, headers, proxies, authorities)


def _proxies(given: str | None) -> dict[str, str]:
    if given:
        return {} if given == DIRECT else dict.fromkeys(["http", "https"], proxy_url(given, "--proxy"))
    usual = urllib.request.getproxies()
    found = {scheme: proxy for scheme in ("http", "https") if (proxy := usual.get(scheme) or usual.get("all"))}
    if not urllib.request.getproxies_environment():  # Any that there are come from the settings of macOS or Windows.
        return {scheme: proxy_url(found[scheme], "The system's proxy") for scheme in found} | {"system": ""}
    exceptions = {"no": usual.get("no", "")}
    return {scheme: proxy_url(found[scheme], f"The variable {scheme}_proxy") for scheme in found} | exceptions


def proxy_url(text: str, source: str) -> str:
    url = text.strip() if "://" in text else f"http://{text.strip()}"
    if not resolve(url) or urlsplit(url).path.strip("/"):
        raise InputError(
            f"{source} is no HTTP proxy. Give one like http://proxy.example.org:3128, or --proxy {DIRECT}."
        )
    return url


def _authorities(path: Path) -> str | bytes:
    try:
        content = path.read_bytes()
        found = re.findall("-----BEGIN CERTIFICATE.*?END CERTIFICATE-----", content.decode("ascii", "ignore"), re.S)
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=(data := "\n".join(found) or content))
    except (OSError, ValueError) as error:
        cause = "it holds no certificate" if isinstance(error, ssl.SSLError | ValueError) else error.strerror
        raise InputError(f"Cannot use {path} as --ca-file: {cause}. Give a CA's certificate, as PEM or DER.") from None
    return data
