"""The live page and the report, in a real browser."""

import pytest
from playwright.sync_api import expect
from sensor_msgs.msg import JointState

from embodied_ros.report.run import Decision, Run, Score, write_report
from support import TINY_MODEL
from support.browser import browser_page, needs_browser
from support.files import variant
from support.graph import ros_graph

pytestmark = needs_browser
MARKUP = "<img id=injected src=x onerror='window.injected=1'> {window.injected=1}"


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    world = variant("kitchen.yaml", tmp_path_factory.mktemp("page") / "world.yaml", robot_at="far counter")
    models = {"policy": "rt1", "detector": "value", "world_model": "world", "model": TINY_MODEL}
    with ros_graph() as graph:
        graph.launch("sim", world=world, page="true", page_port=0, **models)
        graph.wait_for_robot("live_page", "saycan_planner", "vla_controller", "gvl_detector", "world_model")
        with browser_page(graph.state["live_page"]) as graph.page:
            expect(graph.page.get_by_text("The gate is armed")).to_be_visible()
            yield graph


def instruct(page, text):
    page.locator("form input").fill(text)
    page.wait_for_timeout(500)
    page.locator("form input").press("Enter")


def test_a_typed_instruction_is_shown_with_its_scores_progress_and_verdict(live):
    page = live.page
    instruct(page, "pick up the sponge")
    expect(page.get_by_text("Carried out.")).to_be_visible()
    assert live.places()["sponge"] == "hand"
    expect(page.get_by_role("columnheader", name="say").first).to_be_visible()
    expect(page.get_by_text("The detector's verdict: success")).to_be_visible()
    assert len(page.locator("polyline").last.get_attribute("points").split()) > 4
    page.get_by_role("button", name="left", exact=True).click()
    sizes = "[...document.querySelectorAll('img[src^=blob]')].map(each => each.naturalHeight).join() == '240,240,192'"
    page.wait_for_function(sizes, polling=200)


def test_markup_stays_text_and_cancel_stops_the_robot(live):
    page = live.page
    instruct(page, f"go to the user {MARKUP}")
    expect(page.get_by_text(MARKUP)).to_be_visible()
    page.get_by_role("button", name="Cancel").dispatch_event("click")
    expect(page.get_by_text("Ended with code 106")).to_be_visible(timeout=30_000)
    assert page.evaluate("[window.injected, document.getElementById('injected')]") == [None, None]
    assert not live.gate_status().lease


def test_it_only_watches_once_anything_else_publishes_joint_states(live):
    live.publisher(JointState, "joint_states")
    expect(live.page.get_by_text("the page only watches")).to_be_visible()
    expect(live.page.locator("form input")).to_be_hidden()


def test_the_report_has_curves_and_verdicts_and_keeps_markup_as_text(live, tmp_path):
    step = Decision("pick", "", "", MARKUP, [Score(MARKUP, 1, 1, 1)], 0, "failed", MARKUP, "failure", [0, 40, 10])
    write_report(Run(MARKUP, decisions=[step], error_code=103, error_msg=MARKUP), tmp_path / "run.html")
    (page := live.page).goto((tmp_path / "run.html").as_uri())
    expect(page.get_by_role("heading", level=1)).to_contain_text(MARKUP)
    assert page.evaluate("[window.injected, document.getElementById('injected')]") == [None, None]
    assert page.locator("polyline").get_attribute("points").split() == ["0,100.0", "1,60.0", "2,90.0"]
    expect(page.get_by_text("verdict: failure")).to_be_visible()
