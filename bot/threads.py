"""One BLAS thread for each process."""

import os


def use_one_thread() -> None:
    """Jobs run side by side, so more threads only fight. Takes effect where NumPy is imported later."""
    for name in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(name, "1")
