"""The tasks' matrix products are small. On a busy machine, BLAS's threads make them ten times slower."""

import numpy  # noqa: F401  only a library that is loaded can be limited
from threadpoolctl import threadpool_limits

on_one_thread = threadpool_limits.wrap(limits=1, user_api="blas")
