// What floats over the view: markers, names, the points that were read, and the axes.
import { badge, byId, element } from "./dom.js";
import { scene } from "./scene.js";
import { change, isInSlice, onChange, state } from "./state.js";
import { clamp, dot } from "./vectors.js";

const MOST_NAMES = 40;
const LEANS = [0, -60, 60, -120, 120, 180];
const AXIS_COLOURS = { x: "#d6453d", y: "#2f9e55", z: "#2f6fd6" };

export function buildLabels(camera) {
  const made = (className, colour, ...children) =>
    byId("labels").appendChild(element("div", { className, style: { color: colour } }, ...children));
  const names = scene.names.slice(0, MOST_NAMES).map(() => made("name", "", element("span")));
  const picked = ["#1c6fd6", "#8fb4e6"].map((colour) => made("spot", colour));
  const pins = scene.markers.map(({ text, colour }, marker) => {
    const number = Object.assign(badge(marker + 1, colour), {
      onpointerenter: () => change({ marker }),
      onpointerleave: ({ pointerType }) => pointerType === "mouse" && change({ marker: -1 }),
    });
    return made("pin", colour, number, ...(text ? [element("p", {}, text)] : []));
  });
  byId("grid-step").textContent = scene.cells ? "" : scene.grid.text;

  onChange(() => {
    picked.forEach((label, index) => place(label, state.picks[index] && onScreen(camera, state.picks[index].point)));
    const taken = [];
    pins.forEach((pin, index) => placePin(camera, pin, index, taken));
    placeNames(camera, names);
    drawAxes(camera);
  });
}

function onScreen(camera, point) {
  const pixel = camera.project(point);
  const sizes = [camera.canvas.clientWidth, camera.canvas.clientHeight];
  return pixel?.every((value, axis) => value >= 0 && value <= sizes[axis]) ? pixel : null;
}

function place(label, pixel) {
  label.hidden = !pixel;
  if (pixel) label.style.transform = `translate(${pixel[0]}px, ${pixel[1]}px)`;
}

/** It leans away from those before it, whose pixels are `taken`. */
function placePin(camera, pin, index, taken) {
  const { at } = scene.markers[index];
  const pixel = state.hidden.has("Markers") ? null : onScreen(camera, at);
  const bubble = pin.querySelector("p");
  place(pin, pixel);
  if (!pixel) return;
  const crowding = taken.filter(([x, y]) => Math.hypot(x - pixel[0], y - pixel[1]) < 22).length;
  taken.push(pixel);
  pin.style.setProperty("--lean", `${LEANS[crowding % LEANS.length]}deg`);
  pin.classList.toggle("open", state.marker === index);
  pin.classList.toggle("sliced", !isInSlice(at[2]) && state.marker !== index);
  if (bubble && state.marker === index) {
    const half = bubble.offsetWidth / 2 + 8;
    bubble.style.left = `${clamp(pixel[0], half, camera.canvas.clientWidth - half) - pixel[0]}px`;
    bubble.style.bottom = pixel[1] < bubble.offsetHeight + 58 ? `${-bubble.offsetHeight - 12}px` : "";
  }
}

/** As many as there is room for. */
function placeNames(camera, labels) {
  const taken = [];
  for (const { at, text, colour, layer } of state.hidden.has("Names") ? [] : scene.names) {
    const pixel = isInSlice(at[2]) && !state.hidden.has(layer) && onScreen(camera, at);
    const half = 3.2 * text.length + 6;
    const isClear = ([x, y, otherHalf]) => Math.abs(pixel[0] - x) > half + otherHalf || Math.abs(pixel[1] - y) > 16;
    if (!pixel || !taken.every(isClear)) continue;
    const label = labels[taken.length];
    label.firstChild.textContent = text;
    label.style.color = colour;
    place(label, pixel);
    if (taken.push([...pixel, half]) === labels.length) break;
  }
  for (const label of labels.slice(taken.length)) place(label, null);
}

function drawAxes(camera) {
  const directions =
    scene.up === "y" ? { x: [1, 0, 0], y: [0, 0, 1], z: [0, -1, 0] } : { x: [1, 0, 0], y: [0, 1, 0], z: [0, 0, 1] };
  const [right, up] = camera.axes;
  const marks = Object.entries(directions).map(([name, direction]) => {
    const [x, y] = [dot(direction, right), -dot(direction, up)];
    if (Math.hypot(x, y) < 0.1) return "";
    const colour = AXIS_COLOURS[name];
    return `<path d="M0 0L${24 * x} ${24 * y}" stroke="${colour}" stroke-width="2" stroke-linecap="round"/>
      <text x="${33 * x}" y="${33 * y + 4}" fill="${colour}">${name}</text>`;
  });
  byId("axes").innerHTML = marks.join("");
}
