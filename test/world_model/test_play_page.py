"""`play`, in a real browser."""

import shutil
import threading

import cv2
import httpx
import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from embodied_ros.world_model.measures import psnr
from embodied_ros.world_model.page import PlayServer

PIXELS = "canvas => [...canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data]"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-proxy-server"]


@pytest.fixture
def url(model, views):
    with PlayServer(model, views, 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.url
        server.shutdown()


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_keys_steer_the_model_from_any_image(url, model, views, films, tmp_path):
    own = films[0][1, 0]
    cv2.imwrite(str(tmp_path / "own.png"), own.repeat(5, 0).repeat(7, 1)[..., ::-1])
    (tmp_path / "text.png").write_text("not a picture")
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET).new_page()

        def shown(status):
            expect(page.get_by_role("status")).to_contain_text(status, timeout=30_000)
            return np.array(page.locator("canvas").evaluate(PIXELS), np.uint8).reshape(64, -1, 4)[..., :3]

        page.goto(url)
        assert psnr(shown("Step 0"), model.frame(views)) > 28
        page.keyboard.press("3")
        assert psnr(shown("Step 1"), next(model.imagine(views, [3]))) > 45
        page.keyboard.press("ArrowLeft")
        assert (
            psnr(
                shown("Step 2"), list(model.imagine(views, [3, *model.action_map.latent(np.array([[0, 0.04, 0]]))]))[1]
            )
            > 45
        )
        page.locator("input").set_input_files(tmp_path / "own.png")
        assert psnr(shown("Step 0"), own) > 27
        page.locator("input").set_input_files(tmp_path / "text.png")
        assert psnr(shown("text.png is not an image"), own) > 27


def test_only_its_own_page_is_answered(url):
    def status(path, content=b"0", **headers):
        return httpx.post(url + path, content=content, headers=headers, trust_env=False).status_code

    assert status("step") == 200
    assert status("step", Origin="http://other.test") == status("step", Host="other.test") == 403
    assert status("step", b"8") == status("image") == status("other") == 400
