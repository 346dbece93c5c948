// Mouse, pen and touch. Each gesture holds on to the point that it began over.
import { approach, read } from "./actions.js";
import { pick } from "./picking.js";
import { add, mix, scaled } from "./vectors.js";

const TURN_PER_PIXEL = 0.006;
const CLICK_PIXELS = 5;
const WHEEL_PIXELS = [1, 30, 400]; // For each of its units: pixels, lines and pages.

export function listenToGestures(canvas, camera) {
  const pointers = new Map();
  let pivot = camera.target;
  let pressed = null; // Where the one pointer went down, until it strays too far for a click.
  let lastWheel = { time: -Infinity, pixel: [0, 0] };

  const pixelOf = ({ clientX, clientY }) => {
    const { left, top } = canvas.getBoundingClientRect();
    return [clientX - left, clientY - top];
  };
  const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

  function grab(pixel) {
    pivot = pick(camera, pixel)?.point ?? null;
    if (pivot) camera.focusAt(pivot);
  }
  const under = (pixel) => add(camera.eye, scaled(camera.ray(pixel), camera.distance));

  function pinch(before, after) {
    const [from, to] = [mix(...before, 0.5), mix(...after, 0.5)];
    camera.pan(to[0] - from[0], to[1] - from[1]);
    camera.zoom(Math.max(1, apart(...before)) / Math.max(1, apart(...after)), under(to));
  }

  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pixelOf(event));
    pressed = pointers.size === 1 ? pixelOf(event) : null;
    grab(pointers.size === 2 ? mix(...pointers.values(), 0.5) : pixelOf(event));
  });

  canvas.addEventListener("pointermove", (event) => {
    const [from, to] = [pointers.get(event.pointerId), pixelOf(event)];
    if (!from || (pressed && apart(pressed, to) < CLICK_PIXELS)) return;
    const before = [...pointers.values()];
    pointers.set(event.pointerId, to);
    pressed = null;
    canvas.classList.add("dragging");
    const [x, y] = [to[0] - from[0], to[1] - from[1]];
    if (pointers.size === 2) pinch(before, [...pointers.values()]);
    else if (event.shiftKey || event.buttons > 1) camera.pan(x, y);
    else if (pointers.size === 1) camera.orbit(-x * TURN_PER_PIXEL, y * TURN_PER_PIXEL, pivot ?? camera.target);
  });

  for (const type of ["pointerup", "pointercancel"]) {
    canvas.addEventListener(type, (event) => {
      if (pressed && type === "pointerup" && event.button === 0) read(camera, pressed);
      pressed = null;
      pointers.delete(event.pointerId);
      canvas.classList.remove("dragging");
    });
  }

  const zoomByWheel = (event) => {
    event.preventDefault();
    const pixel = pixelOf(event);
    if (event.timeStamp - lastWheel.time > 300 || apart(pixel, lastWheel.pixel) > CLICK_PIXELS) grab(pixel);
    lastWheel = { time: event.timeStamp, pixel };
    // A pinch on a touchpad comes as small steps of the wheel, with Ctrl.
    const rate = event.ctrlKey && Math.abs(event.deltaY) < 50 ? 0.01 : 0.0018;
    camera.zoom(Math.exp(event.deltaY * WHEEL_PIXELS[event.deltaMode] * rate), under(pixel));
  };
  canvas.addEventListener("wheel", zoomByWheel, { passive: false });

  canvas.addEventListener("dblclick", (event) => {
    const found = pick(camera, pixelOf(event));
    if (found) approach(camera, found.point);
  });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
}
