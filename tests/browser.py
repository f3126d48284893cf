"""Headless Chromium. A test file imports the fixtures `chromium` and `open_tab` from here."""

import io
import shutil
from urllib.parse import urlsplit

import numpy as np
import pytest
from PIL import Image

# Playwright itself turns off Chromium's own background traffic.
_FLAGS = ["--disable-quic", "--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
_PATIENCE_MS = 120_000


class Tab:
    """A page, with its errors, and the requests to other places that it was stopped from making."""

    def __init__(self, browser, address, width, height, known_error=None):
        self.errors, self.outside_requests = [], []
        self._home, self._known_error = urlsplit(address).netloc, known_error
        self.page = browser.new_page(viewport={"width": width, "height": height})
        self.page.set_default_timeout(_PATIENCE_MS)
        self.page.on("console", self._note_console)
        self.page.on("pageerror", lambda error: self.errors.append(error.stack or str(error)))
        self.page.on("websocket", lambda socket: self._is_outside(socket.url))
        self.page.route("**/*", self._route)
        self.page.goto(address)

    def pixels(self):
        """[height, width, 3], from 0 to 255."""
        return np.asarray(Image.open(io.BytesIO(self.page.screenshot())).convert("RGB"), int)

    def _note_console(self, message):
        is_known = self._known_error and self._known_error in message.text
        if message.type == "error" and not is_known:
            self.errors.append(message.text)

    def _route(self, route):
        route.abort() if self._is_outside(route.request.url) else route.continue_()

    def _is_outside(self, url):
        parts = urlsplit(url)
        outside = parts.scheme not in ("blob", "data") and parts.netloc != self._home
        if outside:
            self.outside_requests.append(url)
        return outside


def launch(playwright):
    program = next(filter(None, map(shutil.which, _NAMES)), None)
    if not program:
        pytest.skip("Chromium is not on PATH")
    return playwright.chromium.launch(executable_path=program, args=_FLAGS)


# Not for the session: Playwright runs an event loop on this thread for as long as it is open.
@pytest.fixture(scope="module")
def chromium():
    api = pytest.importorskip("playwright.sync_api")
    with api.sync_playwright() as playwright:
        browser = launch(playwright)
        yield browser
        browser.close()


@pytest.fixture
def open_tab(chromium):
    """Opens an http:// or file:// address. An error or an outside request fails the test."""
    tabs = []

    def open_(address, width=800, height=450, known_error=None):
        tabs.append(Tab(chromium, address, width, height, known_error))
        return tabs[-1]

    yield open_
    faults = [fault for tab in tabs for fault in (*tab.errors, *tab.outside_requests)]
    for tab in tabs:
        tab.page.close()
    assert not faults, faults
