// The colour of each piece of ground: a triangle of a mesh, or a cell of a grid.
import { scene } from "./scene.js";
import { state } from "./state.js";

export const rgb = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16) / 255);

const FADED = rgb("#d5dae2");
const FADE = 0.65;

/** Four bytes for each piece, `repeats` times over. An alpha of 0 asks for hatching. */
export function groundColours(repeats) {
  const { islands, areas } = scene.ground;
  const { colours, rows } = scene.colourings[state.colour] ?? scene.colourings.plain;
  const usual = colours.map(rgb);
  const faded = usual.map((colour) => colour.map((value, channel) => value + (FADED[channel] - value) * FADE));
  const bytes = new Uint8Array(4 * repeats * rows.length);
  for (let piece = 0, at = 0; piece < rows.length; piece++) {
    const isFaded = state.island >= 0 && islands[piece] >= 0 && islands[piece] !== state.island;
    const colour = (isFaded ? faded : usual)[rows[piece]];
    for (let repeat = 0; repeat < repeats; repeat++) {
      for (let channel = 0; channel < 3; channel++) bytes[at++] = 255 * colour[channel] + 0.5;
      bytes[at++] = areas[piece] >= 0 && state.colour !== "area" && !scene.cells ? 0 : 255;
    }
  }
  return bytes;
}
