// What the user has chosen. All else follows from it.
import { scene } from "./scene.js";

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
export const isInSlice = (height) => height >= state.bottom && height <= state.top;

/** Listeners hear once for each frame, however much has changed. */
export function change(values = {}) {
  Object.assign(state, values);
  if (isDue) return;
  isDue = true;
  requestAnimationFrame(tell);
}

export function tell() {
  isDue = false;
  for (const listener of listeners) listener();
}
