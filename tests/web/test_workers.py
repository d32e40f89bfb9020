"""The queue of grids, when clients leave and when the server is stopped."""

import signal
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

import requests

from commands import SAMPLE_FILL, run_server
from puzzles import FORMS

SIDE = 24
LARGE_PUZZLE = "\n".join(
    [
        "Title: Large",
        *["." * SIDE] * SIDE,
        *(f"D{n}. Phrase number {n}" for n in range(1, SIDE + 1)),
    ]
).encode()


def wait_until_parsed(address):
    """Uploads are parsed in the order of their arrival."""
    for _ in range(5):
        assert requests.post(f"{address}/api/grid/open", LARGE_PUZZLE).status_code == 200


def test_abandoned_grids_free_their_queue_slots(address):
    connections = [HTTPConnection(address.removeprefix("http://")) for _ in range(8)]
    for connection in connections:
        connection.request("POST", "/api/grid", LARGE_PUZZLE)
    wait_until_parsed(address)
    assert requests.post(f"{address}/api/grid", FORMS["xd"]).status_code == 503
    for connection in connections:
        connection.close()
    wait_until_parsed(address)
    assert requests.post(f"{address}/api/grid", FORMS["xd"]).json()["grid"] == SAMPLE_FILL


def test_sigterm_refuses_the_queued_grids_and_logs_nothing():
    with run_server() as (server, address), ThreadPoolExecutor(4) as pool:
        replies = [
            pool.submit(requests.post, f"{address}/api/grid", LARGE_PUZZLE) for _ in range(4)
        ]
        wait_until_parsed(address)
        server.send_signal(signal.SIGTERM)
        assert [reply.result().status_code for reply in replies] == [503] * 4
        server.wait()
