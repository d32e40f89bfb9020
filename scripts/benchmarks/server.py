"""Start `headword serve` on loopback, and hold clients against it. Needs Linux, for its memory."""

import itertools
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode

from benchmarks.bench import Bench
from reporting import format_table


def send_request(connection: HTTPConnection, path: str, body: bytes | None = None) -> None:
    """Any error stops the benchmark."""
    connection.request("POST" if body else "GET", path, body)
    response = connection.getresponse()
    if not response.read() or response.status != 200:
        raise SystemExit(f"{path} got {response.status}")


def send_requests(
    port: int, requests: Iterator[str], until: float, body: bytes | None = None
) -> list[float]:
    """The seconds that each request took."""
    connection, seconds = HTTPConnection("127.0.0.1", port), []
    while (start := time.perf_counter()) < until:
        send_request(connection, next(requests), body)
        seconds.append(time.perf_counter() - start)
    return seconds


def measure_megabytes(pid: int) -> int:
    return int(re.findall(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) // 1000


def measure_server(bench: Bench) -> str:
    lengths = [
        f"/api/solve?{urlencode({'clue': text, 'pattern': len(letters)})}"
        for text, letters in bench.clues
    ]
    no_lengths = [f"/words?{urlencode({'ml': text, 'max': 10})}" for text, _ in bench.clues]
    rows = [
        ["`/api/solve`, one client", *generate_load(lengths, 1, 6)],
        ["`/api/solve`, 16 clients", *generate_load(lengths, 16, 30)],
        [
            "The same, while grids are filled",
            *generate_load(lengths, 16, 15, bench.list_grids(15)[0]),
        ],
        ["`/words?ml=`, with no length", *generate_load(no_lengths, 16, 30)],
    ]
    header = ["Requests", "A second", "Median, 99th percentile", "Memory at each third"]
    ready, answered = statistics.median_low(measure_first_answer(bench) for _ in range(3))
    return (
        f"{format_table(header, rows)}\n\nThe page is served {ready:.2f} s after the start, "
        f"and its first description, with meanings, takes {answered:.2f} s more."
    )


@contextmanager
def start_server() -> Iterator[tuple[int, int]]:
    """Yield its port and its process id."""
    command = [sys.executable, "-m", "headword", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield int(re.findall(r":(\d+)/", server.stderr.readline())[0]), server.pid
        finally:
            server.terminate()


def measure_first_answer(bench: Bench) -> tuple[float, float]:
    """Return the seconds from the start to the page, and from then to its first answer."""
    query = urlencode({"clue": bench.clues[0].text, "meanings": True})
    times = [time.perf_counter()]
    with start_server() as (port, _):
        for path in ("/", f"/api/solve?{query}"):
            send_request(HTTPConnection("127.0.0.1", port), path)
            times.append(time.perf_counter())
    return times[1] - times[0], times[2] - times[1]


def generate_load(
    paths: list[str], count: int, duration: float, grid: Path | None = None
) -> list[str]:
    with start_server() as (port, pid):
        requests = itertools.cycle(paths)
        send_requests(port, requests, time.perf_counter() + 2)
        until, memory = time.perf_counter() + duration, []
        with ThreadPoolExecutor(count + 1) as pool:
            clients = [pool.submit(send_requests, port, requests, until) for _ in range(count)]
            if grid:
                fills = itertools.repeat("/api/grid")
                grids = pool.submit(send_requests, port, fills, until, grid.read_bytes())
            for _ in range(3):
                time.sleep(duration / 3)
                memory.append(measure_megabytes(pid))
    seconds = [took for client in clients for took in client.result()]
    median, slow = (1000 * statistics.quantiles(seconds, n=100)[position] for position in (49, 98))
    if grid:
        grids.result()
    return [
        f"{len(seconds) / duration:.0f}",
        f"{median:.0f} ms, {slow:.0f} ms",
        f"{', '.join(map(str, memory))} MB",
    ]
