"""Serving the lab to this computer alone."""

import signal
import socket
import webbrowser
from contextlib import suppress
from threading import Thread

import uvicorn
from fastapi import FastAPI
from nicegui import ui

from tabrl.errors import InputError
from tabrl.lab.guard import guarded
from tabrl.lab.page import open_page
from tabrl.lab.state.choices import Choices

HOST = "127.0.0.1"
USUAL_PORT = 8765
RECONNECT_SECONDS = 30  # how long a page that has lost its connection keeps its run


def serve(choices: Choices, port: int | None = None, browser: bool = True) -> None:
    """Serve until Ctrl-C, opening on the choices. With no `port`, take the usual one if it is free, or else any."""
    with _listen(port) as listener:
        app = FastAPI(openapi_url=None)
        ui.page("/", response_timeout=RECONNECT_SECONDS)(open_page)
        ui.run_with(
            app,
            title="tabrl lab",
            favicon="🧭",
            language="en-US",
            reconnect_timeout=RECONNECT_SECONDS,
            message_history_length=100,
            gzip_middleware_factory=None,
            tailwind=False,
        )
        address = f"http://{HOST}:{listener.getsockname()[1]}/?{choices.to_query()}".removesuffix("/?")
        print(f"The lab is at {address} (Ctrl-C stops it)", flush=True)
        if browser:
            _open_in_browser(address)
        config = uvicorn.Config(guarded(app), log_level="warning", ws="wsproto", timeout_graceful_shutdown=2)
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it too ends the lab tidily
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _open_in_browser(address: str) -> None:
    """In a thread, since some browsers do not return until they are closed."""
    Thread(target=webbrowser.open, args=[address], daemon=True).start()


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server((HOST, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        problem = f"Cannot listen on port {port}: it is in use, or reserved."
        raise InputError(f"{problem} Choose another, or leave --port out.") from error
