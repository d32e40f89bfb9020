"""Serve a web page, a JSON API and a Datamuse-compatible API."""

import argparse
import logging
import re
import socket
from pathlib import Path

from headword.cli.common import add_vocabulary_arguments, get_vocabulary_options
from headword.core.errors import HeadwordError

logger = logging.getLogger(__name__)


def parse_origin(text: str) -> str:
    """Return the origin as a browser sends it: in lower case, with no default port."""
    match = re.fullmatch(r"(https?)://([a-z0-9.-]+|\[[0-9a-f:]+\])(?::(\d+))?/?", text.lower())
    if not match:
        raise argparse.ArgumentTypeError(f"{text!r} is not an origin such as https://example.org")
    scheme, host, port = match.groups()
    is_default_port = port in (None, {"http": "80", "https": "443"}[scheme])
    return f"{scheme}://{host}" if is_default_port else f"{scheme}://{host}:{port}"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8000, help="default 8000; 0 takes a free one")
    parser.add_argument(
        "--host", default="127.0.0.1", help="by default, only this machine can connect"
    )
    parser.add_argument(
        "--cors",
        type=parse_origin,
        action="append",
        default=[],
        metavar="ORIGIN",
        help="let the pages of a site, such as https://example.org, read the API",
    )
    add_vocabulary_arguments(parser)
    parser.add_argument("--reader", type=Path, metavar="DIR", help="an exported cloze reader")


def run(options: argparse.Namespace) -> None:
    import uvicorn

    from headword.runtime.reader import Reader
    from headword.web.app import Server, create_app
    from headword.web.middleware import is_loopback

    if options.reader:
        Reader(options.reader)  # fail at startup if the directory is invalid
    is_ipv6 = ":" in options.host
    try:
        family = socket.AF_INET6 if is_ipv6 else socket.AF_INET
        listener = socket.create_server((options.host, options.port), family=family)
    except (OSError, OverflowError) as error:
        raise HeadwordError(
            f"cannot listen on {options.host}, port {options.port}: {error}"
        ) from None
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        address, port = listener.getsockname()[:2]
        vocabulary = {"model": options.model, **get_vocabulary_options(options)}
        app = create_app(vocabulary, options.reader, is_loopback(address), options.cors)
        if not is_loopback(address):
            logger.info("Anyone who can reach this address can use the server: it has no password.")
        logger.info(
            f"Open http://{f'[{address}]' if is_ipv6 else address}:{port}/  (Ctrl-C stops it)"
        )
        # No access log, which would hold users' clues.
        config = uvicorn.Config(
            app, log_level="warning", access_log=False, timeout_graceful_shutdown=5
        )
        Server(config).run([listener])
