"""Refuse foreign and oversized requests before any route sees them."""

import ipaddress
import re
from collections.abc import Sequence

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from headword.core.limits import MAX_BODY_BYTES

_HOST = re.compile(r"(?:\[(?P<address>[^\]]+)\]|(?P<name>[^:]+))(?::\d*)?")
_TOO_LARGE = f"the body is past {MAX_BODY_BYTES:,} bytes"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower().rstrip(".") == "localhost"


class RequestValidationMiddleware:
    """On loopback, a foreign Host header indicates DNS rebinding."""

    def __init__(self, app: ASGIApp, on_loopback: bool, origins: Sequence[str]) -> None:
        self.app, self.on_loopback, self.origins = app, on_loopback, origins

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            if (received := received + len(message.get("body", b""))) > MAX_BODY_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def send_unsniffed(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["X-Content-Type-Options"] = "nosniff"
            await send(message)

        app = self._check_request(scope["method"], Headers(scope=scope)) or self.app
        return await app(scope, receive_within_limit, send_unsniffed)

    def _check_request(self, method: str, headers: Headers) -> JSONResponse | None:
        host = _HOST.fullmatch(headers.get("host", ""))
        if self.on_loopback and not (host and is_loopback(host["address"] or host["name"])):
            return JSONResponse({"error": "the Host header must name this machine's loopback"}, 400)
        origin = headers.get("origin")
        is_foreign = origin and origin.partition("://")[2] != headers.get("host")
        if method == "POST" and is_foreign and origin not in self.origins:
            return JSONResponse({"error": "another site's page may not post here"}, 403)
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return JSONResponse({"error": _TOO_LARGE}, 413)
        return None
