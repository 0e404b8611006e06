"""The page of `play`."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from embodied_ros.image_messages import MAX_PIXELS
from embodied_ros.pages.server import PageServer, paragraph
from embodied_ros.pictures import Rgb, enlarged
from embodied_ros.world_model.genie import Rollout, WorldModel
from embodied_ros.world_model.sheets import action_name

_KEYS = {"forward": "arrowup", "back": "arrowdown", "left": "arrowleft", "right": "arrowright", "up": "W", "down": "S"}


class PlayPage:
    """Its callbacks are coroutines, which Viser runs one at a time and in order."""

    def __init__(self, server: PageServer, model: WorldModel, views: Sequence[Rgb]) -> None:
        self._model, self._start, gui = model, model.frame(views), server.gui
        gui.add_html(paragraph("Every frame is imagined, and no robot moves. Press a key, or click an action."))
        self._picture = gui.add_image(self._start, label="imagined", format="png")
        self._status = gui.add_html("")
        action_map = model.settings.action_map
        for code in range(model.settings.codes):
            way = _KEYS.get(action_map.way(code) if action_map else "")
            self._control(gui, action_name(model, code), [*filter(None, [way]), *[str(code)] * (code < 10)], code)
        self._control(gui, "Start again", ["R"], None)
        gui.add_upload_button("Start from an image", mime_type="image/*").on_upload(self._on_upload)
        self._step(None)

    def _control(self, gui: Any, label: str, keys: Sequence[str], code: int | None) -> None:
        async def act(_: Any) -> None:
            self._step(code)

        gui.add_button(f"{label} ({', '.join(keys).lower()})" if keys else label).on_click(act)
        for key in keys:
            gui.add_command(label, hotkey=key).on_trigger(act)

    def _step(self, code: int | None) -> None:
        """None starts again."""
        if code is None:
            self._rollout, self._steps = Rollout(self._model, self._start[None, None]), 0
        else:
            self._rollout.step([code])
            self._steps += 1
        self._picture.image = enlarged(self._rollout.frames[0])
        self._status.content = paragraph(f"Step {self._steps}")

    async def _on_upload(self, event: Any) -> None:
        file = event.target.value
        try:
            picture = Image.open(io.BytesIO(file.content), formats=("JPEG", "PNG", "WEBP", "BMP"))
            if picture.width * picture.height > MAX_PIXELS:
                raise ValueError
            self._start = self._model.frame([np.array(ImageOps.exif_transpose(picture).convert("RGB"))])
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
            self._status.content = paragraph(f"{file.name} is not an image of up to {MAX_PIXELS:,} pixels.")
        else:
            self._step(None)
