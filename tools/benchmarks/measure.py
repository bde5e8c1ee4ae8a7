"""What the benchmarks share: timing a process, and printing a table."""

import subprocess
import sys
import tempfile
from collections.abc import Container, Sequence
from dataclasses import dataclass
from pathlib import Path

HARKJE = (sys.executable, "-m", "harkje")
# A child's peak memory is never below its parent's, so a small process stands between the benchmark and the command.
_STOPWATCH = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as figures:
    print(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss, file=figures)
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    peak_mib: float
    output: str
    log: str = ""


def run(*command: str | Path, statuses: Container[int] = (0,)) -> Run:
    """Run a command to its end, start-up included."""
    with tempfile.NamedTemporaryFile("r") as figures:
        timed = [sys.executable, "-S", "-c", _STOPWATCH, figures.name, *command]
        process = subprocess.run(timed, capture_output=True, text=True)
        if process.returncode not in statuses:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{process.stderr}")
        seconds, cpu_seconds, peak_kib = map(float, figures.read().split())
    return Run(seconds, cpu_seconds, peak_kib / 1024, process.stdout, process.stderr)


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Print a Markdown table, ready for the docs."""
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(str(cell) for cell in row) + " |")
    print(flush=True)
