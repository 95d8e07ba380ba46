"""The program that the benchmarks measure, and how they time a whole process."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parent.parent


def released_binary() -> Path:
    """Returns the program that deploy/build-release has made for this machine."""
    host = subprocess.check_output(["rustc", "--print", "host-tuple"], text=True).strip()
    binary = PROJECT / os.environ.get("CARGO_TARGET_DIR", "target") / host / "release/linktally"
    if not binary.exists():
        sys.exit(f"Run `deploy/build-release {host}` first, or name another build in BENCH_BINARY.")
    return binary


BINARY = Path(os.environ.get("BENCH_BINARY") or released_binary()).resolve()


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    mebibytes: float
    said: str


def measure(command: Sequence[str | Path], good_exits: Sequence[int] = (0,), folder: Path | None = None) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        said = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in good_exits:
        sys.exit(f"{command} failed: {said}")
    return Run(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, said)
