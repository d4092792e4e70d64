"""The threads and the progress bar of a call."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from joblib import effective_n_jobs

from ._core import Runner

_MAX_THREADS = 1024

# Without a desktop session, a layer of Mesa that only reorders the GPUs prints an error.
if sys.platform == "linux" and "XDG_RUNTIME_DIR" not in os.environ:
    os.environ.setdefault("NODEVICE_SELECT", "1")


def _threads(n_jobs: int | None) -> int:
    if n_jobs is None:
        # joblib sets this in its workers, so that together they do not ask for more cores than there are.
        limit = os.environ.get("OMP_NUM_THREADS", "")
        return min(int(limit), _MAX_THREADS) if limit.isdecimal() else 0
    if n_jobs == 0 or n_jobs > _MAX_THREADS:
        raise ValueError(f"n_jobs must be from 1 to {_MAX_THREADS}, or -1 for all cores, not {n_jobs}")
    return n_jobs if n_jobs > 0 else int(effective_n_jobs(n_jobs))


@contextmanager
def running(title: str, n_jobs: int | None, verbose: bool) -> Iterator[Runner]:
    if not verbose:
        yield Runner(_threads(n_jobs), None)
        return
    from tqdm.auto import tqdm  # It looks for a notebook, and may warn, when it is imported.

    with tqdm(desc=title, total=1.0, bar_format="{l_bar}{bar}| {elapsed}<{remaining}") as bar:

        def show(fraction: float) -> None:
            bar.update(fraction - bar.n)

        yield Runner(_threads(n_jobs), show)
        show(1.0)
