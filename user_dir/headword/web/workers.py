"""Workers that keep computation off the server's event loop."""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from threadpoolctl import threadpool_limits

from headword.cloze.fillings import Fillings
from headword.core.errors import HeadwordError
from headword.grid.fill import Fill
from headword.grid.puzzle import Puzzle
from headword.grid.solver import GridSolver
from headword.runtime.answers import Answers
from headword.runtime.reader import Reader
from headword.runtime.search import Search
from headword.runtime.solver import Result, Solver

_CLUES_WAITING, _JOBS_WAITING = 512, 8
# with larger batches, one thread takes all the clues and a core idles
_CLUE_BATCH_SIZE, _MAX_CONCURRENT_BATCHES = 8, 2
_BATCH_WINDOW_SECONDS = 0.006
_ABANDONED_JOB_SECONDS = 1.5  # about the time to start another process
_STOPPED = "the solver's process was stopped: try again"
_BUSY = "too many requests are waiting: try again shortly"

T = TypeVar("T")
Keywords = tuple[tuple[str, Any], ...]
_Request = tuple[Search, "asyncio.Future[Result]"]


class DynamicBatcher:
    """Clues that arrive while others are being solved form the next batch."""

    def __init__(self, solver: Solver) -> None:
        self.solver, self._running = solver, set[asyncio.Task[None]]()
        self._waiting: list[_Request] = []

    async def solve(self, search: Search) -> Answers:
        if len(self._waiting) >= _CLUES_WAITING:
            raise HTTPException(503, _BUSY)
        future: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._waiting.append((search, future))
        self._running = {task for task in self._running if not task.done()}
        if len(self._running) < _MAX_CONCURRENT_BATCHES:
            self._running.add(asyncio.create_task(self._drain()))
        if isinstance(result := await future, HeadwordError):
            raise result
        return result

    async def _drain(self) -> None:
        while True:
            # Under load, the clients of the last batch are about to send again.
            if len(self._running) > 1 and len(self._waiting) < _CLUE_BATCH_SIZE:
                await asyncio.sleep(_BATCH_WINDOW_SECONDS)
            if not self._waiting:
                return
            batch, self._waiting = (
                self._waiting[:_CLUE_BATCH_SIZE],
                self._waiting[_CLUE_BATCH_SIZE:],
            )
            searches, futures = zip(*batch, strict=True)
            solving = asyncio.ensure_future(asyncio.to_thread(self.solver.solve_batch, searches))
            await asyncio.wait([solving])
            for row, future in enumerate(futures):
                if future.done():  # its request was cancelled
                    continue
                if error := solving.exception():
                    future.set_exception(error)
                else:
                    future.set_result(solving.result()[row])


class WorkerProcess:
    """For long tasks, which in a thread would delay every clue by holding the GIL.

    Jobs wait here and not in the pool, so that one whose client has left is never started.
    """

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None
        self._turn, self._waiting, self._is_stopped = asyncio.Lock(), 0, False

    async def run(self, request: Request, work: Callable[..., T], *arguments: Any) -> T:
        """The request's body must have been read."""
        if self._waiting >= _JOBS_WAITING:
            raise HTTPException(503, _BUSY)
        self._waiting += 1
        job = asyncio.create_task(self._run_in_turn(work, arguments))
        disconnect = asyncio.ensure_future(request.receive())
        try:
            await asyncio.wait([job, disconnect], return_when=asyncio.FIRST_COMPLETED)
            if not job.done():
                raise ClientDisconnect
            return job.result()
        finally:
            self._waiting -= 1
            job.cancel()
            disconnect.cancel()

    async def _run_in_turn(self, work: Callable[..., T], arguments: Sequence[Any]) -> T:
        async with self._turn:
            if self._is_stopped:
                raise HTTPException(503, _STOPPED)
            self._pool = self._pool or ProcessPoolExecutor(
                1, multiprocessing.get_context("spawn"), _initialize_worker
            )
            try:
                result = asyncio.wrap_future(self._pool.submit(work, *arguments))
                await asyncio.wait([result])  # `shield` would log an abandoned job's exception
                return result.result()
            except BrokenProcessPool:
                self._kill_pool()
                raise HTTPException(503, _STOPPED) from None
            except asyncio.CancelledError:
                result.add_done_callback(lambda done: done.cancelled() or done.exception())
                if not (await asyncio.wait([result], timeout=_ABANDONED_JOB_SECONDS))[0]:
                    self._kill_pool()
                raise

    def stop(self) -> None:
        """The running job and the waiting ones get a 503."""
        self._is_stopped = True
        self._kill_pool()

    def _kill_pool(self) -> None:
        if pool := self._pool:
            self._pool = None
            pool.kill_workers()


def _initialize_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the server decides when to stop
    threadpool_limits(1, "blas")

    def exit_with_parent() -> None:
        if server := multiprocessing.parent_process():
            server.join()
            os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()


_grid_solver, _reader = cache(GridSolver), cache(Reader)


def fill_grid(vocabulary: Keywords, puzzle: Puzzle) -> Fill:
    return _grid_solver(**dict(vocabulary)).solve(puzzle)


def fill_blank(
    model: Path | None, article: str, query: str, choices: Sequence[str], n: int | None
) -> Fillings:
    return _reader(model).fill(article, query, choices, n)
