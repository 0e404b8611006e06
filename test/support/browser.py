"""A real browser."""

import contextlib
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-proxy-server"]
SPARING = """
window.requestAnimationFrame = act => setTimeout(() => act(performance.now()), 200);
for (const name of ["drawArrays", "drawElements", "drawArraysInstanced", "drawElementsInstanced", "clear"])
    WebGL2RenderingContext.prototype[name] = () => {};
"""
"""Five frames a second, and no triangles: 3D in software would take the cores from the robot."""
needs_browser = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
expect.set_options(timeout=90_000)


@contextlib.contextmanager
def browser_page(url):
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET).new_page()
        page.set_default_timeout(90_000)
        page.add_init_script(SPARING)
        page.goto(url)
        yield page
