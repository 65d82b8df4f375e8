"""Settings that the build and the tests hand to the many processes that they start."""

import os

# By default glibc returns a large block as soon as it is freed, and the next array or solver pays
# for each of its pages again. Other C libraries ignore this, and no result depends on it.
ALLOCATOR = {"mmap_threshold": 2**25, "trim_threshold": 2**28, "top_pad": 2**26, "hugetlb": 1}


def tune_processes() -> None:
    """One thread each, since they run side by side. A variable that is already set stays."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    tunables = (f"glibc.malloc.{name}={value}" for name, value in ALLOCATOR.items())
    os.environ.setdefault("GLIBC_TUNABLES", ":".join(tunables))
