// What buttons, keys and clicks do.
import { pick } from "./picking.js";
import { scene } from "./scene.js";
import { change, isInSlice, state } from "./state.js";
import { clamp } from "./vectors.js";

const FROM_THE_TOP = { yaw: 0, pitch: Math.PI / 2 };

/** Floors count from 1, and 0 is all of them. */
export const floorTop = (floor) => scene.floors[floor - 1] ?? scene.heights[1];
export const showFloor = (floor) => change({ bottom: scene.heights[0], top: floorTop(floor) });
export const moveTop = (steps) => change({ top: clamp(state.top + (steps * scene.headroom) / 8, state.bottom, scene.heights[1]) });

export function fit(camera, angles = camera) {
  const [low, high] = scene.box;
  const within = (height) => clamp(height, state.bottom, state.top);
  camera.glide(camera.framing([low, high].map(([x, y, z]) => [x, y, within(z)]), angles));
}

export const lookFromTop = (camera) => fit(camera, FROM_THE_TOP);

export function read(camera, pixel) {
  const found = pick(camera, pixel);
  if (!found) return clear();
  change({ marker: -1, picks: [found, ...state.picks.slice(0, 1)], island: scene.ground.islands[found.piece] ?? -1 });
}

export const clear = () => change({ picks: [], island: -1, marker: -1 });

export function approach(camera, point) {
  camera.glide({ target: point, distance: Math.max(Math.min(camera.distance, 4 * scene.headroom), camera.depthOf(point) / 2.5) });
}

/** Takes away what is over the marker, and goes there. */
export function visitMarker(camera, marker) {
  const { at, top } = scene.markers[marker];
  change({ marker: -1, top, bottom: scene.heights[0] });
  camera.glide({ target: at, distance: Math.min(camera.distance, 10 * scene.headroom), pitch: Math.max(camera.pitch, 0.9) });
}

export function visitIsland(camera, island) {
  if (state.island === island) return change({ island: -1 });
  const box = scene.islandBoxes[island];
  if (!isInSlice(box[1][2])) showFloor(0);
  change({ island });
  camera.glide(camera.framing(box));
}
