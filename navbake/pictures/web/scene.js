// What Python wrote into the page. Z is up, and points are measured from `origin`, so that 32 bits hold them.
import { add } from "./vectors.js";

const ARRAY_TYPES = { float32: Float32Array, int32: Int32Array, uint32: Uint32Array, uint8: Uint8Array };

function unpacked({ dtype, base64, runs }) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  const values = new ARRAY_TYPES[dtype](bytes.buffer);
  if (!runs) return values;
  const whole = new ARRAY_TYPES[dtype](runs.at(-1));
  values.forEach((value, run) => whole.fill(value, run ? runs[run - 1] : 0, runs[run]));
  return whole;
}

export const scene = JSON.parse(document.getElementById("scene").textContent, (_, value) =>
  value?.dtype ? unpacked(value) : value,
);

export const figure = (value, decimals) => String(Number(value.toFixed(decimals)));

/** In the level's own frame, as the command line takes it. */
export function coordinates(point) {
  const [x, y, z] = add(point, scene.origin);
  return (scene.up === "y" ? [x, z, -y] : [x, y, z]).map((value) => figure(value, scene.decimals)).join(",");
}
