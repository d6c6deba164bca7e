"""The limit on the threads of NumPy and SciPy."""

import os
import subprocess
import sys

PROGRAM = """
import numpy
from threadpoolctl import ThreadpoolController
from topicrawl.models.threads import one_thread

with one_thread():
    import scipy.linalg
pools = ThreadpoolController().select(user_api="blas")
pools.limit(limits=2)
with one_thread():
    print({pool["num_threads"] for pool in pools.info()})
print({pool["num_threads"] for pool in pools.info()})
"""


def test_a_library_that_is_loaded_late_is_limited_too_and_set_back():
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    done = subprocess.run([sys.executable, "-c", PROGRAM], env=environment, check=True, capture_output=True, text=True)
    assert done.stdout.split() == ["{1}", "{2}"]
