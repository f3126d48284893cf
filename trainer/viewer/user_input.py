"""Keys and mouse, which a script of ours reports through a hidden field.

viser has no held keys, and a click on one of its nodes also counts as a click on the ground.
"""

import json
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import viser

from animation.geometry import quaternions as quat
from animation.geometry.quaternions import Array
from trainer.viewer import page
from trainer.viewer.stage import Stage

# Listening first, on the window, keeps what is ours from also moving viser's camera.
_SCRIPT = """(field, codes, hasMouse) => {
  window.footworkInput?.abort();
  const {signal} = (window.footworkInput = new AbortController());
  const on = (type, listener) => addEventListener(type, listener, {capture: true, signal});
  const send = (...report) => window.__viserMutable.sendMessage({
    type: "GuiUpdateMessage", uuid: field,
    updates: {value: JSON.stringify([Math.random(), ...report])},
  });

  const held = new Set();
  const sendKeys = () => send("keys", ...held);
  const isForAControl = ({target, code}) =>
    target.matches("textarea, input:not([type=checkbox], [readonly]), input[aria-expanded=true]") ||
    (code.startsWith("Arrow") && target.matches("[role=slider], [role=tab], input[readonly]"));
  on("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (!codes.includes(event.code) || isForAControl(event)) return;
    event.preventDefault();
    event.stopPropagation();
    if (!held.has(event.code)) held.add(event.code), sendKeys();
  });
  on("keyup", (event) => {
    if (held.delete(event.code)) event.preventDefault(), sendKeys();
  });
  on("blur", (event) => {
    if (event.target === window && held.size) held.clear(), sendKeys();
  });
  if (!hasMouse) return;

  let hovering = null, press = null;
  const canvas = () => window.__viserMutable.canvas;
  const isOnScene = ({target}) => target.tagName === "CANVAS" || target.contains(canvas());
  const sendMouse = (kind, {clientX, clientY}) => {
    const {left, top, width, height} = canvas().getBoundingClientRect();
    send(kind, (2 * (clientX - left) - width) / height, (2 * (clientY - top) - height) / height);
  };
  on("pointerdown", (event) => {
    press = null;
    if (event.button !== 0 || !event.isPrimary || !isOnScene(event)) return;
    document.activeElement.blur();
    press = {event, hasMoved: false, isOnLimb: !!hovering && canvas().style.cursor === "grab"};
    if (press.isOnLimb) event.stopPropagation(), event.preventDefault(), sendMouse("grab", event);
  });
  on("pointermove", (event) => {
    hovering = event.pointerType === "mouse" && isOnScene(event) ? event : null;
    if (!press) return;
    press.hasMoved ||= Math.hypot(event.x - press.event.x, event.y - press.event.y) > 5;
    if (press.hasMoved && press.isOnLimb) sendMouse("drag", event);
  });
  for (const type of ["pointerup", "pointercancel"]) on(type, (event) => {
    if (press) sendMouse(press.hasMoved || type !== "pointerup" ? "drop" : "click", event);
    press = null;
  });
  on("pointerout", ({relatedTarget}) => relatedTarget || (hovering = null));
  // Limbs also come and go under a mouse that is still.
  const timer = setInterval(() => hovering && !press && sendMouse("hover", hovering), 120);
  signal.onabort = () => clearInterval(timer);
}"""


@dataclass(frozen=True)
class Ray:
    """In the scene, as `Stage.staged` has it."""

    origin_m: Array  # [3]
    direction: Array  # [3], of length 1


# Given the keys just pressed, those held, and `looking`.
OnKeys = Callable[[set[str], set[str], Array], None]
# Given "hover", "click", "grab", "drag" or "drop". Says whether there is something to grab there.
OnMouse = Callable[[str, Ray], bool]


class UserInput:
    def __init__(
        self, stage: Stage, codes: Iterable[str], on_keys: OnKeys, on_mouse: OnMouse | None = None
    ) -> None:
        self._server, self._on_keys, self._on_mouse = stage.server, on_keys, on_mouse
        self._held_in: dict[int, set[str]] = {}
        self._can_grab_in: dict[int, bool] = {}
        field = stage.server.gui.add_text("Input", "", visible=False)
        field.on_update(stage.later_with_value(self._take, with_client=True))
        page.call(stage.server, _SCRIPT, field._impl.uuid, list(codes), on_mouse is not None)
        stage.on_tab_closed(self._let_go)

    def repeat_held_keys(self) -> None:
        """What a key means changes as the camera orbits."""
        for tab, client in self._server.get_clients().items():
            if held := self._held_in.get(tab):
                self._on_keys(set(), held, looking(client))

    def _take(self, report: tuple[viser.ClientHandle, str]) -> None:
        client, (_, kind, *details) = report[0], json.loads(report[1])
        if kind == "keys":
            held = set(details)
            pressed = held - self._held_in.get(client.client_id, set())
            self._held_in[client.client_id] = held
            self._on_keys(pressed, held, looking(client))
        elif self._on_mouse:
            can_grab = self._on_mouse(kind, _ray(client, *details))
            if can_grab != self._can_grab_in.get(client.client_id):
                self._can_grab_in[client.client_id] = can_grab
                page.set_cursor(client, "grab" if can_grab else "")

    def _let_go(self, client: viser.ClientHandle) -> None:
        if self._held_in.pop(client.client_id, None):
            self._on_keys(set(), set(), looking(client))
        if self._can_grab_in.pop(client.client_id, None) and self._on_mouse:
            self._on_mouse("drop", _ray(client, 0.0, 0.0))


def looking(client: viser.ClientHandle) -> Array:
    """The direction [3] over the ground that is up the screen in that tab."""
    right = quat.rotate(client.camera.wxyz, np.array([1.0, 0.0, 0.0]))
    return quat.unit(np.array([-right[1], right[0], 0.0]))


def _ray(client: viser.ClientHandle, right: float, down: float) -> Ray:
    """Through a point that is given from the picture's middle, in halves of its height."""
    camera = client.camera
    slope = math.tan(0.5 * camera.fov)
    direction = quat.rotate(camera.wxyz, np.array([slope * right, slope * down, 1.0]))
    return Ray(camera.position, quat.unit(direction))
