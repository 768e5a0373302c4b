"""Who may reach the lab."""

import shlex
import socket
import sys
import time
from http.client import HTTPConnection

import psutil
import pytest

from tabrl.lab.state.limits import MOST_UPLOAD_BYTES

pytestmark = pytest.mark.slow

SOCKET_PATH = "/_nicegui_ws/socket.io/?EIO=4&transport=websocket"
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


def answer(server, path="/", headers=(), method="GET"):
    connection = HTTPConnection(server.address.removeprefix("http://"), timeout=60)
    connection.request(method, path, headers=dict(headers))
    response = connection.getresponse()
    connection.close()
    return response


def test_it_listens_on_loopback_only(server):
    listening = [each for each in psutil.Process(server.pid).net_connections() if each.status == psutil.CONN_LISTEN]
    assert [each.laddr.ip for each in listening] == ["127.0.0.1"]


def test_its_own_page_is_let_in_and_cannot_be_framed(server):
    assert "frame-ancestors 'none'" in answer(server).headers["Content-Security-Policy"]
    assert answer(server, headers={"Host": "localhost:9000"}).status == 200
    assert answer(server, SOCKET_PATH, UPGRADE | {"Origin": server.address}).status == 101


@pytest.mark.parametrize(
    "foreign",
    [
        {"Host": "other.test"},
        {"Host": "localhost.other.test"},
        {"Host": "other.test", "Origin": "http://other.test"},
        {"Origin": "http://other.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_is_refused(server, foreign):
    assert answer(server, headers=foreign).status == 403
    assert answer(server, SOCKET_PATH, UPGRADE | foreign).status == 403
    assert answer(server, SOCKET_PATH.replace("websocket", "polling"), foreign).status == 403


@pytest.mark.parametrize("size", [{"Content-Length": 2 * MOST_UPLOAD_BYTES}, {"Transfer-Encoding": "chunked"}])
def test_a_large_upload_is_refused_unread(server, size):
    assert answer(server, "/_nicegui/client/0/upload/0", size, "POST").status == 413


def test_it_opens_the_browser_on_what_the_command_names(new_server, tmp_path):
    opened = tmp_path / "opened"
    note = "import pathlib, sys; pathlib.Path(sys.argv[1]).write_text(sys.argv[2], encoding='utf-8')"
    with new_server(["windy", "sarsa"], BROWSER=shlex.join([sys.executable, "-c", note, str(opened), "%s"])) as server:
        deadline = time.monotonic() + 60
        while not (opened.exists() and opened.stat().st_size) and time.monotonic() < deadline:
            time.sleep(0.05)
    assert opened.read_text(encoding="utf-8") == server.address
    assert server.address.endswith("/?world=windy&agent=sarsa&agents=sarsa,q-learning")


def test_a_port_in_use_is_one_line(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        status, _, err = run(f"lab --no-browser --port {port}")
    assert status == 2 and f"Cannot listen on port {port}" in err
