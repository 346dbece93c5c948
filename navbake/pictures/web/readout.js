// Tells what was clicked, with its coordinates ready for the command line.
import { byId } from "./dom.js";
import { coordinates, scene } from "./scene.js";
import { onChange, state } from "./state.js";

export function buildReadout() {
  let shown = null;
  onChange(() => {
    if (shown === state.picks) return;
    shown = state.picks;
    const [last, earlier] = shown;
    byId("readout").hidden = !last;
    byId("route-row").hidden = !earlier;
    if (!last) return;
    byId("found").textContent = described(last);
    byId("point").value = coordinates(last.point);
    byId("route").value = earlier ? `--from ${coordinates(earlier.point)} --to ${coordinates(last.point)}` : "";
  });
  byId("view").addEventListener("pointerdown", () => (byId("hint").hidden = true));
  for (const button of byId("readout").querySelectorAll("button")) {
    const field = byId(button.dataset.copies);
    field.onfocus = () => field.select();
    button.onclick = () => copy(field, button);
  }
}

function described({ piece, face }) {
  const { ground, level, cells } = scene;
  if (piece === undefined) return `Not walkable: on ${level.names[level.labels[face]] || "the level"}`;
  const island = ground.islands[piece];
  const short = (value) => Number(value.toPrecision(4)).toLocaleString("en", { maximumSignificantDigits: 4 });
  const parts = [island < 0 ? "Blocked" : `Island ${island}, area ${short(ground.islandAreas[island])}`];
  if (cells && island >= 0) parts.push(`cell cost ${short(cells.costs[piece])}`);
  if (ground.areas[piece] >= 0) parts.push(`in ${ground.zones[ground.areas[piece]]}`);
  return parts.join("; ");
}

async function copy(field, button) {
  field.select();
  try {
    await navigator.clipboard.writeText(field.value);
    button.textContent = "Copied";
  } catch {
    button.textContent = document.execCommand("copy") ? "Copied" : "Ctrl+C";
  }
  setTimeout(() => (button.textContent = "Copy"), 1200);
}
