"""Assemble the routes, the page and the middleware."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from socket import socket
from typing import Any, cast

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from threadpoolctl import threadpool_limits

from headword.core.errors import HeadwordError
from headword.core.package import VERSION
from headword.runtime.answer_table import MAX_UNDECODED_VECTORS
from headword.runtime.search import Search
from headword.runtime.solver import Solver
from headword.web.api import build_api_router
from headword.web.datamuse import build_datamuse_router
from headword.web.grid_api import build_grid_router
from headword.web.middleware import RequestValidationMiddleware
from headword.web.workers import DynamicBatcher, WorkerProcess

_STATIC = Path(__file__).parent / "static"
_PAGE_POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"


class Refusal(BaseModel):
    error: str


_ERROR_RESPONSES = {
    "4XX": {"model": Refusal, "description": "400 for bad input, 403 or 413"},
    503: {"model": Refusal, "description": "Too many requests are waiting"},
}


class Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket] | None = None) -> None:
        """Stop the workers first, or uvicorn would wait for every queued grid."""
        for worker in cast(FastAPI, self.config.app).state.workers:
            worker.stop()
        await super().shutdown(sockets)


def create_app(
    vocabulary: Mapping[str, Any], reader: Path | None, on_loopback: bool, origins: Sequence[str]
) -> FastAPI:
    """`vocabulary` holds the keywords of `Solver` and `GridSolver`. `origins` may read the API."""
    solver, grids, passages = Solver(**vocabulary), WorkerProcess(), WorkerProcess()
    clues = DynamicBatcher(solver)

    @asynccontextmanager
    async def manage_lifespan(app: FastAPI) -> AsyncIterator[None]:
        with threadpool_limits(1, "blas"):  # its threads would spin on the other batch's core
            # Enough queries to decode every answer's vector.
            solver.solve_batch([Search("a word of any length")] * (MAX_UNDECODED_VECTORS + 1))
            yield

    app: FastAPI = FastAPIOffline(
        title="headword",
        version=VERSION,
        lifespan=manage_lifespan,
        redoc_url=None,
        responses=_ERROR_RESPONSES,
    )
    app.state.workers = grids, passages
    app.include_router(build_api_router(clues, passages, reader))
    app.include_router(build_grid_router(grids, tuple(vocabulary.items())))
    app.include_router(build_datamuse_router(clues))
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.add_middleware(RequestValidationMiddleware, on_loopback=on_loopback, origins=origins)
    if origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=("GET", "POST"),
            allow_private_network=True,
        )
    for kind in (HeadwordError, RequestValidationError, HTTPException, ClientDisconnect):
        app.add_exception_handler(kind, _build_error_response)

    @app.get("/", include_in_schema=False)
    async def get_page() -> FileResponse:
        return FileResponse(
            _STATIC / "index.html", headers={"Content-Security-Policy": _PAGE_POLICY}
        )

    _copy_parameter_examples(app.openapi())
    return app


def _copy_parameter_examples(schema: dict[str, Any]) -> None:
    """Swagger UI fills a field from the parameter's `example`, and not from its schema's."""
    operations = (operation for path in schema["paths"].values() for operation in path.values())
    for parameter in (each for operation in operations for each in operation.get("parameters", ())):
        if examples := parameter["schema"].get("examples"):
            parameter["example"] = examples[0]


async def _build_error_response(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, RequestValidationError):  # its own text would echo the whole input
        first = error.errors()[0]
        return JSONResponse({"error": f"{'.'.join(map(str, first['loc']))}: {first['msg']}"}, 400)
    return JSONResponse({"error": str(error)}, 400)
