"""The live page's panels."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from embodied_ros.pages.server import PageServer, paragraph
from embodied_ros.pictures import Rgb, enlarged, shrunk
from embodied_ros.report.run import Run, steps_html

WAYS = {
    "ahead": (1, 0, 0),
    "back": (-1, 0, 0),
    "left": (0, 1, 0),
    "right": (0, -1, 0),
    "up": (0, 0, 1),
    "down": (0, 0, -1),
}
_BLANK = np.full((90, 320, 3), 230, np.uint8)
_SIDE_PX = 480


class LivePanels:
    """The three callbacks come in any thread."""

    def __init__(
        self,
        server: PageServer,
        cameras: Iterable[str],
        instruct: Callable[[str], None],
        cancel: Callable[[], None],
        imagine: Callable[[str], None],
    ) -> None:
        gui = server.gui
        server.initial_camera.position, server.initial_camera.look_at = (2.2, -2.6, 4.2), (0.0, 0.2, 0.4)
        self._status = gui.add_html("")
        with gui.add_form(None, visible=False) as self._form:
            text = gui.add_text("Instruction", "", hint="Enter sends it")
        self._form.on_submit(lambda _: instruct(text.value))
        self._cancel = gui.add_button("Cancel", color="red", visible=False)
        self._cancel.on_click(lambda _: cancel())
        self._notice, self._plan = gui.add_html(""), gui.add_html("")
        panel: Any = gui.add_panel()
        with panel.add_tab("Cameras"):
            self._cameras = {name: gui.add_image(_BLANK, label=name, format="jpeg") for name in cameras}
            self._imagined = gui.add_image(_BLANK, label="imagined", format="png")
            gui.add_button_group("Imagine", tuple(WAYS)).on_click(lambda event: imagine(event.target.value))
        panel.dock_left()
        panel.set_width(340)

    def show_status(self, text: str, simulated: bool) -> None:
        self._status.content = paragraph(
            text + ". This is not a simulation, so the page only watches." * (not simulated)
        )
        self._form.visible = self._cancel.visible = simulated

    def show_notice(self, text: str) -> None:
        self._notice.content = paragraph(text)

    def show_plan(self, run: Run) -> None:
        self._plan.content = paragraph(f"“{run.instruction}”") + steps_html(run)

    def show_camera(self, name: str, image: Rgb) -> None:
        self._cameras[name].image = shrunk(image, _SIDE_PX)

    def show_imagined(self, image: Rgb) -> None:
        self._imagined.image = enlarged(image)
