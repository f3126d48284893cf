"""What viser's page lacks: colours on a mesh's vertices, a narrow layout, and safe text.

The scripts reach the page through `__viserMutable`, which viser keeps for its own tests.
"""

import base64
import html
import json
from collections.abc import Iterable

import numpy as np
import viser
from numpy.typing import NDArray
from viser._messages import RunJavascriptMessage

# In a narrow window viser's panel would cover the character, so here they share the height.
_STYLE = """@media (max-width: 36em) {
  #root { height: 60vh !important; }
  [style*="width: 20em"] { width: 100% !important; }
  [style*="width: 20em"][style*="position: fixed"] { height: 40vh; }
}"""
_DRESS = """(title, style) => {
  document.title = title;
  document.head.appendChild(document.createElement("style")).textContent = style;
}"""
# A mesh is built some time after its message, and may be built again, so this keeps looking.
_PAINT = """(name, encoded) => {
  const linear = Float32Array.from(atob(encoded), (byte) => {
    const value = byte.charCodeAt(0) / 255;
    return value < 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
  });
  const timers = (window.footworkPainters ??= {});
  clearInterval(timers[name]);
  timers[name] = setInterval(() => window.__viserMutable.nodeRefFromName[name]?.traverse((mesh) => {
    const position = mesh.geometry?.attributes.position;
    if (!mesh.material?.isMeshStandardMaterial || position.count * 3 !== linear.length) return;
    if (mesh.material.vertexColors && mesh.geometry.attributes.color) return;
    mesh.geometry.setAttribute("color", new position.constructor(linear, 3));
    mesh.material.vertexColors = mesh.material.needsUpdate = true;
    window.__viserMutable.requestRender();
  }), 100);
}"""
# viser draws splats last, in the place 10,000, and they write no depth.
_LAYER = """(under, over) => setInterval(() => {
  for (const [name, node] of Object.entries(window.__viserMutable.nodeRefFromName)) {
    const isUnder = under.some((start) => name.startsWith(start));
    if (!isUnder && !over.some((start) => name.startsWith(start))) continue;
    node?.traverse((mesh) => {
      if (!mesh.material || (mesh.renderOrder && !mesh.material.depthWrite)) return;
      mesh.renderOrder = isUnder ? -1 : 10001;
      Object.assign(mesh.material, { depthWrite: false, transparent: !isUnder, needsUpdate: true });
      window.__viserMutable.requestRender();
    });
  }
}, 200)"""


def dress(server: viser.ViserServer, title: str) -> None:
    call(server, _DRESS, title, _STYLE)


def set_cursor(client: viser.ClientHandle, cursor: str) -> None:
    call(client, "(cursor) => { window.__viserMutable.canvas.style.cursor = cursor; }", cursor)


def paint(server: viser.ViserServer, node: str, colours: NDArray[np.uint8]) -> None:
    """Gives the vertices of a white mesh their `colours` [V, 3], in sRGB."""
    call(server, _PAINT, node, base64.b64encode(colours.astype(np.uint8).tobytes()).decode())


def layer(server: viser.ViserServer, under: list[str], over: list[str]) -> None:
    """Nodes whose names begin as one of `under` hide no splats. Splats hide none of `over`."""
    call(server, _LAYER, under, over)


def plain(text: str) -> str:
    """A file's name may hold bytes that are no text, and cannot be sent."""
    return text.encode(errors="replace").decode()


def paragraph(text: str, style: str = "") -> str:
    """HTML for the panel, in which `text` stays text."""
    style = f"padding:0 .75em .5em;font-size:.8em;line-height:1.4;overflow-wrap:anywhere;{style}"
    return f'<div style="{style}">{html.escape(plain(text))}</div>'


def table(rows: Iterable[tuple[str, str]]) -> str:
    """Likewise, for names and their values."""
    cells = "".join(
        f'<span style="opacity:.65">{html.escape(plain(name))}</span>'
        f"<span>{html.escape(plain(value))}</span>"
        for name, value in rows
    )
    style = "display:grid;grid-template-columns:8.8em 1fr;gap:.2em .5em;overflow-wrap:anywhere"
    return f'<div style="padding:0 .75em .6em;font-size:.8em;{style}">{cells}</div>'


def legend(rows: Iterable[tuple[str, str, str]]) -> str:
    """Likewise, for a chart's lines: a colour, a name and a value each."""
    cells = "".join(
        f'<span style="background:{colour};height:3px;align-self:center"></span>'
        f"<span>{html.escape(name)}</span><span>{html.escape(value)}</span>"
        for colour, name, value in rows
    )
    style = "display:grid;grid-template-columns:1.2em 1fr auto;gap:0 .6em"
    return f'<div style="padding:0 1.2em 1em;font-size:.8em;{style}">{cells}</div>'


def call(tabs: viser.ViserServer | viser.ClientHandle, function: str, *arguments: object) -> None:
    """Runs JavaScript in one tab; or in every tab, now and whenever one connects."""
    source = f"({function})(...{json.dumps(arguments)})"
    tabs.gui._websock_interface.queue_message(RunJavascriptMessage(source))
