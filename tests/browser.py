"""The Chromium that is on the path, kept off the network."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

_QUIET = ("background-networking", "component-update", "gpu", "quic", "sync")


@contextmanager
def open_chromium():
    with sync_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{feature}" for feature in _QUIET)]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
