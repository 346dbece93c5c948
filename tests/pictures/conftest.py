import base64
import io
import shutil
from dataclasses import dataclass

import numpy as np
import pytest
from PIL import Image, ImageColor

import navbake as nb
from tests.needs import need

_FRAME = "new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))"
_FLAGS = ["--disable-gpu", "--enable-unsafe-swiftshader", "--disable-quic", "--disable-background-networking"]


@dataclass
class Viewer:
    """An exported page in Chromium. Pixels are those of the window."""

    page: object

    def flush(self):
        self.page.evaluate(_FRAME)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.flush()

    def click(self, selector):
        self.page.click(selector)
        self.flush()

    def text(self, selector):
        return self.page.inner_text(selector)

    def pixels(self, colour, tolerance=10):
        """Where the view has this colour, as rows of x and y."""
        self.flush()
        data = self.page.evaluate("document.getElementById('view').toDataURL()").partition(",")[2]
        with Image.open(io.BytesIO(base64.b64decode(data))) as image:
            found = np.abs(np.array(image.convert("RGB"), int) - ImageColor.getrgb(colour)).max(axis=2) <= tolerance
        return np.argwhere(found)[:, ::-1] + np.array([self.page.locator("#view").bounding_box()["x"], 0])

    def middle(self, colour):
        return self.pixels(colour).mean(axis=0)

    def read(self, pixel):
        """Clicks, and returns the point and the words that the page gives. It leaves no island picked out."""
        self.page.mouse.click(*map(float, pixel))
        self.flush()
        assert self.page.is_visible("#readout")
        found = np.array(self.page.input_value("#point").split(","), float), self.text("#found")
        self.press("Escape")
        return found

    def drag(self, pixel, by, button="left"):
        self.page.mouse.move(*map(float, pixel))
        self.page.mouse.down(button=button)
        self.page.mouse.move(*map(float, np.add(pixel, by)), steps=2)
        self.page.mouse.up(button=button)

    def touch(self, before, after):
        session = self.page.context.new_cdp_session(self.page)
        for kind, fingers in (("touchStart", before), ("touchMove", after), ("touchEnd", [])):
            points = [{"x": float(x), "y": float(y), "id": nth} for nth, (x, y) in enumerate(fingers)]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})


@pytest.fixture(scope="module")
def browser(optional):
    program = shutil.which("chromium") or shutil.which("google-chrome")
    need(program, "Chromium")
    with optional("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_FLAGS)
        yield browser.new_context(
            viewport={"width": 760, "height": 480}, reduced_motion="reduce", has_touch=True
        ).new_page()
        browser.close()


@pytest.fixture
def view(browser, tmp_path):
    """Draws a page and opens it. The test fails if the page reports trouble, or asks for anything."""
    troubles, address = [], (tmp_path / "page.html").as_uri()
    listeners = {
        "pageerror": lambda error: troubles.append(error),
        # Chromium says this of its own copying, when it has no GPU.
        "console": lambda message: "GPU stall" in message.text or troubles.append(message.text),
        "request": lambda request: request.url == address or troubles.append(request.url),
    }
    for event, listener in listeners.items():
        browser.on(event, listener)

    def show(surface, **options):
        nb.draw(surface, tmp_path / "page.html", **options)
        browser.goto(address)
        Viewer(browser).flush()
        return Viewer(browser)

    yield show
    for event, listener in listeners.items():
        browser.remove_listener(event, listener)
    assert troubles == []
