"""Crawls on a real Dask scheduler and workers, all on 127.0.0.1."""

import json
import os
import random
import subprocess
import sys
from contextlib import ExitStack

import pytest
import trustme
from distributed import LocalCluster
from running import archived, kept, run_process, start, wait_until
from shop import open_shop
from web import html, redirect

import topicrawl
from topicrawl.executor.dask_worker import MAX_PART_BYTES

pytestmark = pytest.mark.slow


class Cluster:
    def __init__(self, stack, folder, protocol="tcp", variables=None, flags=()):
        self._stack, self.file, self.env = stack, folder / "scheduler.json", os.environ | (variables or {})
        self._common = ["--host", "127.0.0.1", "--protocol", protocol, "--scheduler-file", self.file, "--no-dashboard"]
        self._common += ["--dashboard-address", "127.0.0.1:0"]
        self._start("scheduler", "--port", "0", *flags)
        wait_until(lambda: self.file.exists() and self.file.read_text().endswith("}"))
        self.address = json.loads(self.file.read_text())["address"]

    def worker(self, *flags):
        return self._start("worker", "--nthreads", "1", *flags, *["--no-nanny"] * (not flags))

    def _start(self, *words):
        command = [sys.executable, "-m", "dask", *words, *self._common]
        process = self._stack.enter_context(subprocess.Popen(command, env=self.env, cwd=self.file.parent))
        self._stack.callback(process.terminate)
        return process


@pytest.fixture
def new_cluster(tmp_path):
    with ExitStack() as stack:
        yield lambda *settings: Cluster(stack, tmp_path, *settings)


def contents(out):
    with topicrawl.open(out) as corpus:
        pages = sorted((page.url, page.text, page.relevance) for page in corpus.pages())
        return pages, len(list(corpus.records())), corpus.status().reasons, corpus.check()


def test_workers_join_and_die_and_the_coordinator_is_killed_with_nothing_lost(
    new_cluster, new_site, crawl, out, tmp_path
):
    sites, shop = [new_site().star(50) for _ in range(3)], open_shop(new_site())
    front = sites[0]["/"]
    sites[0]["/"] = lambda hit: front if "Cookie" in hit.headers else redirect("/", **{"Set-Cookie": "a=b"})
    shop["/"] = html("shop", ["/list/0", *(own.url for own in sites)])
    crawl(shop.url, topic="diseases", scope="web", out=tmp_path / "local")
    for own in sites:
        own.log.clear()
    cluster = new_cluster()
    first = cluster.worker()
    command = ["crawl", shop.url, "--out", out, "--topic", "diseases", "--scope", "web", "--delay", 0.2]
    with start(*command, "--cluster", cluster.address) as process:
        wait_until(lambda: len(sites[0].paths) > 5)
        cluster.worker("--nanny")
        first.kill()
        wait_until(lambda: len(sites[0].paths) > 20)
        process.kill()
    done = run_process(*command, "--cluster", cluster.file)
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr
    assert contents(out) == contents(tmp_path / "local")
    assert min(gap for own in sites for gap in own.gaps) >= 0.2
    assert {hit.headers.get("Cookie") for hit in sites[0].log if hit.path[1:].isdigit()} == {"a=b"}


def test_a_python_client_and_dasks_tls_settings(new_cluster, site, out, tmp_path):
    authority, prefix = trustme.CA(), "DASK_DISTRIBUTED__COMM__"
    (tmp_path / "ca.pem").write_bytes(authority.cert_pem.bytes())
    (tmp_path / "own.pem").write_bytes(authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.bytes())
    variables = {f"{prefix}TLS__{role}__CERT": str(tmp_path / "own.pem") for role in ("CLIENT", "WORKER", "SCHEDULER")}
    variables |= {f"{prefix}TLS__CA_FILE": str(tmp_path / "ca.pem"), f"{prefix}REQUIRE_ENCRYPTION": "True"}
    cluster = new_cluster("tls", variables)
    cluster.worker()
    refused = run_process("crawl", site.star(3).url, "--out", out, "--cluster", cluster.address)
    assert "TLS settings" in refused.stderr
    assert "Traceback" not in refused.stderr
    assert not out.exists()
    code = f"""import distributed, topicrawl
with distributed.Client({cluster.address!r}) as client:
    topicrawl.crawl({site.url!r}, out={str(out)!r}, delay=0, cluster=client)
    assert client.submit(abs, -1).result() == 1"""
    subprocess.run([sys.executable, "-c", code], env=cluster.env, check=True)
    assert len(kept(out)) == 4


def test_a_cluster_with_no_worker_is_a_clear_stop(new_cluster, site, crawl, out):
    done = run_process("crawl", site.star(1).url, "--out", out, "--cluster", new_cluster().address, "--patience", 1)
    assert done.returncode == 1
    assert "no worker for 1 seconds" in done.stderr
    assert site.log == []
    assert topicrawl.open(out).status().fetched == 0
    assert crawl().kept == 2


@pytest.mark.parametrize("shards", [None, 2])
def test_an_adaptive_cluster_with_no_worker_starts_one(site, crawl, shards):
    with LocalCluster(n_workers=0, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        cluster.adapt(minimum=0, maximum=1, interval="200ms")
        assert crawl(site.star(20).url, cluster=cluster, shards=shards, delay=0.2, patience=60).kept == 21
    assert len(site.paths) == 21


def test_shards_run_on_workers_and_outlive_one_and_the_controller(new_cluster, new_site, crawl, out, tmp_path):
    sites = [new_site().star(40) for _ in range(4)]
    (front := new_site())["/"] = html("front", [site.url for site in sites])
    crawl(front.url, scope="web", out=tmp_path / "local")
    for site in sites:
        site.log.clear()
    cluster = new_cluster()
    first = cluster.worker()
    command = ["crawl", front.url, "--out", out, "--scope", "web", "--delay", 0.3, "--shards", 2]
    with start(*command, "--cluster", cluster.address) as process:
        wait_until(lambda: len(sites[0].paths) > 5)
        cluster.worker()
        first.kill()
        wait_until(lambda: len(sites[0].paths) > 20)
        process.kill()
    done = run_process(*command, "--cluster", cluster.file)
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr
    assert contents(out) == contents(tmp_path / "local")
    assert min(gap for site in sites for gap in site.gaps) >= 0.3


@pytest.mark.parametrize("shards", [None, 1])
def test_a_scheduler_sees_that_it_is_not_idle(new_cluster, site, crawl, shards):
    cluster = new_cluster("tcp", None, ["--idle-timeout", "12s"])
    cluster.worker()
    assert crawl(site.star(30).url, cluster=cluster.address, shards=shards, delay=0.6, patience=20).kept == 31


def test_a_large_page_comes_in_parts_that_each_renew_the_lease(new_cluster, site, crawl, out):
    site["/"] = html(1) + f"<!-- {random.Random(1).randbytes(4 * MAX_PART_BYTES).hex()} -->"
    (cluster := new_cluster()).worker()
    assert crawl(site.url, cluster=cluster.address).kept == 1
    assert site.paths == ["/"]
    assert dict(archived(out))[site.url] == site["/"].encode()
