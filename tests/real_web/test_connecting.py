"""Proxies, headers, passwords, cookies and private CAs."""

import base64
import gzip
import os
import shutil
import socket
import ssl
import subprocess
from contextlib import closing

import pytest
import trustme
from running import kept, run, run_process, wait_until
from web import Reply, html, redirect

import topicrawl
from topicrawl.config.run_config import make_run_config

BASIC = base64.b64encode(b"ana:p@ss:w0rd").decode()


@pytest.fixture
def secure(new_site, tmp_path):
    """An https site, whose CA is in ca.pem."""
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    (tmp_path / "ca.pem").write_bytes(authority.cert_pem.bytes())
    return new_site(context).star(1)


@pytest.fixture
def proxy(tmp_path):
    """Tinyproxy's address. It wants a password, and logs to proxy.log."""
    if not shutil.which("tinyproxy"):
        pytest.skip("needs Debian's tinyproxy-bin")
    with closing(socket.create_server(("127.0.0.1", 0))) as free:
        port = free.getsockname()[1]
    log = tmp_path / "proxy.log"
    (tmp_path / "proxy.conf").write_text(f'Port {port}\nListen 127.0.0.1\nBasicAuth bo pr0xyword\nLogFile "{log}"\n')
    with subprocess.Popen(["tinyproxy", "-d", "-c", tmp_path / "proxy.conf"]) as process:
        wait_until(lambda: log.exists() and "Accepting" in log.read_text())
        yield f"127.0.0.1:{port}"
        process.kill()


def everything_in(out, *done):
    files = [
        gzip.decompress(own.read_bytes()) if own.suffix == ".gz" else own.read_bytes()
        for own in out.rglob("*")
        if own.is_file()
    ]
    return b"".join(files).decode("latin-1") + "".join(own.stdout + own.stderr for own in (*done, run("export", out)))


def test_a_private_ca(secure, crawl, tmp_path):
    with pytest.raises(topicrawl.CrawlError, match="--ca-file"):
        crawl(secure.url)
    with pytest.raises(topicrawl.InputError, match="holds no certificate"):
        crawl(secure.url, ca_file=__file__)
    assert crawl(secure.url, ca_file=tmp_path / "ca.pem").kept == 2


@pytest.mark.parametrize("by_variable", [False, True])
@pytest.mark.slow
def test_http_and_https_go_through_a_proxy(new_site, secure, proxy, out, tmp_path, by_variable):
    plain, exempt, url = new_site().star(1), new_site().star(0), f"http://bo:pr0xyword@{proxy}"
    variables = {"http_proxy": url, "HTTPS_PROXY": url, "no_proxy": f"a.invalid, {exempt.host}"} if by_variable else {}
    flags = ["--out", out, "--delay", 0, "--ca-file", tmp_path / "ca.pem", *["--proxy", url] * (not by_variable)]
    done = run_process("crawl", plain.url, secure.url, exempt.url, *flags, env=os.environ | variables)
    assert len(kept(out)) == 5
    assert [{"Via" in hit.headers for hit in own.log} for own in (plain, exempt)] == [{True}, {not by_variable}]
    assert f"CONNECT {secure.host}" in (tmp_path / "proxy.log").read_text()
    seen = everything_in(out, done) + str([hit.headers for own in (plain, secure) for hit in own.log])
    assert "pr0xyword" not in seen
    assert base64.b64encode(b"bo:pr0xyword").decode() not in seen


def test_a_proxy_that_refuses_is_named_and_never_bypassed(site, proxy, crawl):
    with pytest.raises(topicrawl.CrawlError, match="proxy refuses its user name"):
        crawl(site.star(1).url, proxy=proxy)
    with pytest.raises(topicrawl.InputError, match="no HTTP proxy"):
        crawl(site.url, proxy="socks5://127.0.0.1:1")
    assert site.log == []


def test_secrets_go_to_their_site_alone_and_into_no_file(new_site, out, tmp_path):
    home, other = new_site(), new_site().star(1)
    wanted = {"Authorization": f"Basic {BASIC}", "X-Api-Key": "k3yvalue", "Cookie": "sid=c00kievalue"}
    pages = {"/": html("home", [other.url, "/hop", "/0"]), "/hop": redirect(f"{other.url}0"), "/0": html(0)}
    home.otherwise = lambda hit: pages.get(hit.path, "") if wanted.items() <= hit.headers.items() else Reply(status=401)
    cookies = ["#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\tc00kievalue", "127.0.0.1\tFALSE\t/\tFALSE\t1\told\tx"]
    (tmp_path / "cookies.txt").write_text("\r\n".join([*cookies, ".a.invalid\tTRUE\t/\tFALSE\t0\tother\tx"]))
    secrets = ["--auth", "ana:p@ss:w0rd", "--header", "x-api-key: k3yvalue", "--header", "Accept-Language: hi"]
    flags = ["--out", out, "--delay", 0, "--scope", "web", "--cookies", tmp_path / "cookies.txt", "--max-pages", 1]
    done = [run("crawl", home.url, *flags, *secrets), run("resume", out, "--max-pages", 9)]
    assert done[1].returncode == 2
    assert "has used --auth and --header" in done[1].stderr
    done.append(run("resume", out, "--max-pages", 9, *secrets))
    assert len(kept(out)) == 4
    assert [(wanted.keys() & hit.headers.keys(), hit.headers["Accept-Language"]) for hit in other.log] == [
        (set(), "hi")
    ] * 3
    seen = everything_in(out, *done)
    assert "X-Api-Key: redacted" in seen
    assert [own for own in (BASIC, "w0rd", "k3yvalue", "c00kievalue") if own in seen] == []


def test_with_several_sites_a_password_must_name_its_own(new_site, crawl, out):
    one, two = new_site().star(0), new_site().star(0)
    with pytest.raises(topicrawl.InputError, match="several sites"):
        crawl([one.url, two.url], auth="ana:x")
    crawl([f"http://ana:p%40ss:w0rd@{one.host}/", two.url], headers=f"{two.host} X-Token: t")
    assert [(own.log[-1].headers.get("Authorization"), "X-Token" in own.log[-1].headers) for own in (one, two)] == [
        (f"Basic {BASIC}", False),
        (None, True),
    ]
    assert "w0rd" not in everything_in(out)


def test_a_password_for_https_goes_neither_to_http_nor_to_a_sister_host():
    options = make_run_config({"urls": "https://example.org/", "auth": "ana:x"}).merge_for_fetching(None)[1].credentials
    urls = [
        "https://www.example.org/a",
        "http://example.org/",
        "https://blog.example.org/",
        "https://example.org:8443/",
    ]
    assert [bool(options.headers_for(url)) for url in urls] == [True, False, False, False]


def test_a_url_that_is_refused_is_named_without_its_password(out):
    done = run("crawl", "http://ana:s3cret/x#y@a.invalid/", "--out", out)
    assert done.returncode == 2
    assert "s3cret" not in done.stderr
    assert "%2F" in done.stderr


@pytest.mark.parametrize("header", ["no colon", "X-A: b\r\nX-B: c", "Host: a.invalid"])
def test_a_bad_header_is_refused(site, crawl, header):
    with pytest.raises(topicrawl.InputError, match="header"):
        crawl(site.url, headers=header)
