"""Serves a session to this computer alone, under an address that only its user is told."""

from __future__ import annotations

import json
import secrets
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from string import Template
from typing import Any

from lifecircuit.diagnostics import LifeCircuitError
from lifecircuit.present import page, palette
from lifecircuit.watch.session import Session

_LONGEST_REQUEST = 1 << 20


class Server(ThreadingHTTPServer):
    def __init__(self, session: Session, port: int) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            hint = "choose another --port, or leave it out"
            raise LifeCircuitError(f"cannot use port {port}: {error.strerror}", hint=hint) from None
        # The page shows the source, which other users and other sites must not be able to ask for.
        self.session, self.root = session, f"/{secrets.token_urlsafe(12)}/"
        self.url = f"http://127.0.0.1:{self.server_port}{self.root}"

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A page may close in the middle of an answer."""


class _Handler(BaseHTTPRequestHandler):
    server: Server

    def do_GET(self) -> None:
        session = self.server.session
        match self._route():
            case "":
                self._answer(_frame(), "text/html")
            case "cells":
                self._answer(session.page(), "text/html")
            case "state":
                self._answer(json.dumps(session.state()), "application/json")
            case _:
                self.send_error(HTTPStatus.NOT_FOUND)

    def do_POST(self) -> None:
        session, refusal = self.server.session, ""
        if self._route() != "state":
            return self.send_error(HTTPStatus.NOT_FOUND)
        try:
            length = min(int(self.headers.get("Content-Length", "")), _LONGEST_REQUEST)
            asked = json.loads(self.rfile.read(max(length, 0)))
            values = {name: _value(text) for name, text in asked["values"].items()}
            session.command(values, asked.get("action", ""))
        except LifeCircuitError as error:
            refusal = error.message
        except (ValueError, KeyError, TypeError, AttributeError):
            return self.send_error(HTTPStatus.BAD_REQUEST)
        self._answer(json.dumps(session.state() | {"refusal": refusal}), "application/json")

    def _route(self) -> str | None:
        path, root = self.path.partition("?")[0], self.server.root
        is_ours = secrets.compare_digest(path[: len(root)].encode(), root.encode())
        return path[len(root) :] if is_ours else None

    def _answer(self, text: str, kind: str) -> None:
        data = text.encode(errors="replace")
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        pass


def _frame() -> str:
    web = Path(page.__file__).with_name("web")
    colours = {name: value for name, value in vars(palette).items() if name.isupper()}
    return Template((web / "watch.html").read_text(encoding="utf-8")).substitute(
        colours="".join(f"--{name.lower().replace('_', '-')}:{v};" for name, v in colours.items()),
        style=(web / "watch.css").read_text(encoding="utf-8"),
        script=page.bundle("watch"),
    )


def _value(text: str) -> int | str:
    """A number, or else the name of an enum's member."""
    try:
        return int(text, 10 if text.strip().lstrip("-").isdecimal() else 0)
    except ValueError:
        return text.strip()
