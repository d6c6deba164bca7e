"""A crawl that is started from Python, where nothing has limited the threads of NumPy and SciPy."""

import os
import subprocess
import sys

import pytest

PROGRAM = """
import sys
import topicrawl
from threadpoolctl import threadpool_info
from topicrawl.focus import link_scorer

def widths():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

def watched(*lessons, fit=link_scorer.fit_weights):
    seen.update(widths())
    return fit(*lessons)

seen, before, link_scorer.fit_weights = set(), widths(), watched
topicrawl.crawl(sys.argv[1], out=sys.argv[2], topic="diseases", delay=0)
print(seen, widths() == before)
"""


@pytest.mark.slow
def test_a_crawl_fits_on_one_thread_and_gives_the_caller_its_threads_back(site, out):
    command = [sys.executable, "-c", PROGRAM, site.star(20).url, out]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    assert subprocess.check_output(command, env=environment, text=True).split() == ["{1}", "True"]
