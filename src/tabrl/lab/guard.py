"""Keeps other sites, and oversized requests, away from the lab."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from tabrl.lab.state.limits import MOST_UPLOAD_BYTES

LOOPBACK = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?")  # any port, so that a tunnel works
FORM_BYTES = 2**12  # what a browser wraps around an uploaded file
# Nothing is fetched from elsewhere, and no other site may frame the page. Vue needs the inline scripts and eval.
POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'"


def guarded(app: ASGIApp) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Content-Security-Policy"] = POLICY
            await send(message)

        refusal = None if scope["type"] == "lifespan" else _refusal(Headers(scope=scope))
        if refusal is None:
            await app(scope, receive, send_with_policy)
        else:
            await (WebSocketClose() if scope["type"] == "websocket" else refusal)(scope, receive, send)

    return guard


def _refusal(headers: Headers) -> PlainTextResponse | None:
    host = headers.get("host", "")
    if not LOOPBACK.fullmatch(host) or headers.get("origin") not in (None, f"http://{host}"):
        return PlainTextResponse("The lab answers only its own page, at localhost.", 403)
    if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MOST_UPLOAD_BYTES + FORM_BYTES:
        return PlainTextResponse(f"A request must state its length, of at most {MOST_UPLOAD_BYTES:,} bytes.", 413)
    return None
