"""A real lab, in a real Chromium."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE = 180_000  # milliseconds, since a first compile on a busy machine is slow


@pytest.fixture(scope="module")
def new_server(tmp_path_factory):
    """Start a lab, with other arguments or more environment variables. The test fails if it writes any error."""

    @contextmanager
    def new_server(arguments=("--no-browser",), **variables):
        folder = tmp_path_factory.mktemp("lab")
        command = [sys.executable, "-m", "tabrl", "lab", "--port", "0", *arguments]
        options = {"stdout": subprocess.PIPE, "text": True, "cwd": folder, "env": os.environ | variables}
        with (folder / "errors").open("w") as errors, subprocess.Popen(command, stderr=errors, **options) as process:
            try:
                process.address = next(word for word in process.stdout.readline().split() if word.startswith("http"))
                yield process
            finally:
                process.terminate()
        assert (folder / "errors").read_text() == ""

    return new_server


@pytest.fixture(scope="module")
def server(new_server):
    with new_server() as process:
        yield process


@pytest.fixture(scope="module")
def browser():
    found = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert found, "These tests need Chromium on PATH."
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture
def open_lab(server, browser):
    """Open a page. The test fails if any page logs an error, or asks another server for anything."""
    context, problems = browser.new_context(viewport={"width": 1366, "height": 768}), []
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    context.set_default_timeout(PATIENCE)
    context.on("console", lambda message: message.type == "error" and problems.append(message.text))
    context.on("weberror", lambda error: problems.append(error.error))
    own = (server.address, "data:", "blob:")
    context.on("request", lambda request: request.url.startswith(own) or problems.append(request.url))

    def open_lab(query=""):
        page = context.new_page()
        page.goto(f"{server.address}/?{query}")
        expect(page.locator("[data-name=command]")).to_contain_text("tabrl")
        return page

    yield open_lab
    context.close()
    assert problems == []
