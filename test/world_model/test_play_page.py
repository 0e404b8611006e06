"""`play` in a real browser, and the server that it shares with the live page."""

import cv2
import httpx
import numpy as np
import pytest
import viser
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from embodied_ros.pages.play import PlayPage
from embodied_ros.pages.server import PageServer
from embodied_ros.world_model.measures import psnr
from support.browser import browser_page, needs_browser

PIXELS = """async image => {
    await image.decode();
    const pen = new OffscreenCanvas(image.naturalWidth, image.naturalHeight).getContext("2d");
    pen.drawImage(image, 0, 0);
    return [...pen.getImageData(0, 0, image.naturalWidth, image.naturalHeight).data];
}"""


@pytest.fixture
def url(model, views):
    PlayPage(server := PageServer("test", 0), model, views)
    yield server.url
    server.stop()


@needs_browser
def test_keys_steer_the_model_from_any_image(url, model, views, films, tmp_path):
    own, left = films[0][1, 0], model.action_map.latent(np.array([[0, 0.04, 0]]))
    cv2.imwrite(str(tmp_path / "own.png"), own.repeat(5, 0).repeat(7, 1)[..., ::-1])
    (tmp_path / "<b>.png").write_text("not a picture")
    with browser_page(url) as page:

        def shown(status):
            expect(page.get_by_role("status").filter(has_text=status)).to_be_visible()
            pixels = np.array(page.locator("img[src^='blob:']").evaluate(PIXELS), np.uint8)
            return pixels.reshape(192, -1, 4)[::3, ::3, :3]

        assert psnr(shown("Step 0"), model.frame(views)) > 28
        page.keyboard.press("3")
        assert psnr(shown("Step 1"), next(model.imagine(views, [3]))) > 45
        page.keyboard.press("ArrowLeft")
        assert psnr(shown("Step 2"), list(model.imagine(views, [3, *left]))[1]) > 45
        page.locator("input[type=file]").set_input_files(tmp_path / "own.png")
        assert psnr(shown("Step 0"), own) > 27
        page.locator("input[type=file]").set_input_files(tmp_path / "<b>.png")
        assert psnr(shown("<b>.png is not an image"), own) > 27


def test_only_its_own_page_is_answered(url):
    def get(path="", **headers):
        return httpx.get(url + path, headers=headers, trust_env=False)

    def join(origin):
        connect(f"ws{url[4:]}", origin=origin, subprotocols=[f"viser-v{viser.__version__}"], proxy=None).close()

    assert "frame-ancestors 'none'" in get().raise_for_status().headers["Content-Security-Policy"]
    assert get(Host="other.test").status_code == get("?websocket=ws://other.test").status_code == 403
    join(url.rstrip("/"))
    for origin in ("http://other.test", "http://127.0.0.1:1", "null"):
        with pytest.raises(InvalidStatus, match="403"):
            join(origin)
