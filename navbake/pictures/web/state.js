// What the user has chosen. All else follows from it.
import { scene } from "./scene.js";

export const ENDLESS = 1e20;
const SLIDER_SLACK = scene.headroom / 1000;

export const state = {
  colour: scene.colour,
  level: "solid",
  bottom: scene.slice[0],
  top: scene.slice[1],
  hidden: new Set(),
  /** The last two points that were read, newest first. */
  picks: [],
  /** It stands out, and the others fade. */
  island: -1,
  /** Its text is open. */
  marker: -1,
};

const listeners = [];
let isDue = false;

export const onChange = (listener) => listeners.push(listener);
/** A slider at its end cuts nothing. */
export const sliceBottom = () => (state.bottom > scene.heights[0] + SLIDER_SLACK ? state.bottom : -ENDLESS);
export const sliceTop = () => (state.top < scene.heights[1] - SLIDER_SLACK ? state.top : ENDLESS);
export const isInSlice = (height) => height >= sliceBottom() && height <= sliceTop();

/** Listeners hear once for each frame, however much has changed. */
export function change(values = {}) {
  Object.assign(state, values);
  if (isDue) return;
  isDue = true;
  requestAnimationFrame(notify);
}

export function notify() {
  isDue = false;
  for (const listener of listeners) listener();
}
