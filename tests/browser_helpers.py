"""Pages in headless Chromium."""

import contextlib
import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=60_000)


@contextlib.contextmanager
def chromium():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome", "chrome"))), None)
    if not program and not os.getenv("CI"):
        pytest.skip("no Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@contextlib.contextmanager
def opened(browser, path, width=1200, **device):
    """The page must ask for nothing but itself, and raise no error or dialog."""
    own, events = (Path(path).resolve().as_uri(), "blob:", "data:"), []
    with browser.new_page(viewport={"width": width, "height": 900}, offline=True, **device) as page:
        page.set_default_timeout(60_000)
        page.on("request", lambda request: request.url.startswith(own) or events.append(request.url))
        for kind in ("console", "pageerror", "dialog"):
            page.on(kind, lambda event: events.append(str(event)))
        page.goto(own[0])
        for button in page.locator("#play").all():
            expect(button).to_be_enabled()
        yield page
    assert events == []


def texts(page, selector):
    """Of the elements that can be seen."""
    return [" ".join(text.split()) for text in page.locator(selector).locator("visible=true").all_inner_texts()]


def cut_off(page):
    """Text that reaches past the page's right edge, or past its own table cell."""
    return page.evaluate(
        """[...document.querySelectorAll("main :is(th, td, p, dd, code, pre, button, figure)")]
        .filter((each) => each.getBoundingClientRect().right > document.documentElement.clientWidth + 1
            || (each.matches("td, th") && each.scrollWidth > each.clientWidth + 1))
        .map((each) => each.textContent)"""
    )
