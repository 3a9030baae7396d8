"""Times processes and function calls. Runs are interleaved, so load affects every tool equally."""

import signal
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

Command = Sequence[str | Path]
Task = Callable[[], object]

ROUND_COUNT = 11
# Replaces ROUND_COUNT if a repeated task takes a second or more.
SLOW_ROUND_COUNT = 5
# A baseline that takes this many times as long as the fastest baseline is run only once.
MAX_SLOWDOWN = 4
TIMEOUT_SECONDS = 30


def create_process_task(command: Command) -> Task:
    """Returns a task that runs `command`, and kills it after TIMEOUT_SECONDS."""

    def run_process() -> None:
        # subprocess.run implements its timeout by polling, which would inflate the measurement.
        with tempfile.TemporaryFile() as stderr:
            child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=stderr)
            watchdog = threading.Timer(TIMEOUT_SECONDS, child.kill)
            watchdog.start()
            exit_code = child.wait()
            watchdog.cancel()
            stderr.seek(0)
            if exit_code not in (0, -signal.SIGKILL):
                raise RuntimeError(
                    f"{command}: expected exit code 0, got {exit_code}: {stderr.read().decode()}"
                )

    return run_process


def measure_seconds(task: Task) -> float:
    start = time.perf_counter()
    task()
    return time.perf_counter() - start


def measure_median_seconds(tasks: Mapping[str, Task]) -> dict[str, float]:
    """Returns each task's median time, after one warm-up round.

    The first task is errsurf's and the others are baselines. A baseline that exceeds MAX_SLOWDOWN
    is not repeated, and its warm-up time is returned.
    """
    warmup = {name: measure_seconds(task) for name, task in tasks.items()}
    errsurf_name, *baseline_names = tasks
    fastest_baseline = min((warmup[name] for name in baseline_names), default=0)
    samples: dict[str, list[float]] = {
        name: []
        for name in tasks
        if name == errsurf_name or warmup[name] < MAX_SLOWDOWN * fastest_baseline
    }
    for _ in range(ROUND_COUNT if max(warmup[name] for name in samples) < 1 else SLOW_ROUND_COUNT):
        for name, durations in samples.items():
            durations.append(measure_seconds(tasks[name]))
    return {name: statistics.median(samples.get(name, [warmup[name]])) for name in tasks}


def measure_peak_megabytes(command: Command) -> float:
    """Returns the peak RSS from GNU time. A direct child's would include this process's memory."""
    timed_command: Command = ["/usr/bin/time", "--format=%M", *command]
    stderr = subprocess.run(timed_command, capture_output=True, check=True).stderr
    return int(stderr.split()[-1]) / 1024


def format_duration(seconds: float) -> str:
    return f"over {TIMEOUT_SECONDS} s" if seconds > TIMEOUT_SECONDS else f"{seconds * 1e3:,.0f} ms"
