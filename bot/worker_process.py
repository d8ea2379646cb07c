"""What runs inside a worker. Heavy imports wait until the limits are set."""

import contextlib
import gc
import os
import sys
from ctypes import c_double
from typing import Any


def prepare(progress_share: c_double, memory_mb: int) -> None:
    os.environ.pop("DISCORD_TOKEN", None)
    from bot.jobs import progress
    from bot.jobs.fit import run_fit
    from bot.jobs.selection import TableRequest
    from bot.readers.sources import Upload
    from bot.report import Job

    progress.share_through(progress_share)
    # One small job loads the fonts and libraries that the first user would otherwise wait for.
    run(Job(run_fit, TableRequest(Upload("warm.csv", b"x,y\n1,1\n2,3\n3,2\n"))))
    # A table is a great many small lists, none of them garbage: collect rarely, and never the libraries.
    gc.freeze()
    gc.set_threshold(200_000)
    if sys.platform == "linux":
        import resource

        with contextlib.suppress(ValueError):  # The host has already set a lower limit.
            resource.setrlimit(resource.RLIMIT_DATA, (memory_mb << 20, memory_mb << 20))


def run(job: Any) -> Any:
    from bot.plots.render import with_image

    return with_image(job.function(job.request))
