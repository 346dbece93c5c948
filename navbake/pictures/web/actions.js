// What buttons, keys and clicks do.
import { pick } from "./picking.js";
import { scene } from "./scene.js";
import { change, isInSlice, state } from "./state.js";
import { clamp, corners } from "./vectors.js";

const FROM_THE_TOP = { yaw: 0, pitch: Math.PI / 2 };

/** Floors count from 1, and 0 is all of them. */
export const floorTop = (floor) => scene.floors[floor - 1] ?? scene.heights[1];
export const showFloor = (floor) => change({ bottom: scene.heights[0], top: floorTop(floor) });
export const moveTop = (steps) =>
  change({ top: clamp(state.top + (steps * scene.headroom) / 8, state.bottom, scene.heights[1]) });

/** The pose that shows what is in the slice, apart from the level and obstacles, which may reach far beyond the ground. */
export function overview(camera, angles = camera) {
  const drawn = scene.strokes.filter(({ layer }) => layer !== "Obstacles").map(({ ends }) => ends);
  const points = [scene.ground.vertices, ...drawn, ...scene.markers.map(({ at }) => at)];
  return camera.framing(points, angles, isInSlice) ?? camera.framing([corners(scene.box)], angles);
}

export const fit = (camera, angles = camera) => camera.glide(overview(camera, angles));
export const lookFromTop = (camera) => fit(camera, FROM_THE_TOP);

export function read(camera, pixel) {
  const found = pick(camera, pixel);
  if (!found) return clear();
  change({ marker: -1, picks: [found, ...state.picks.slice(0, 1)], island: scene.ground.islands[found.piece] ?? -1 });
}

export const clear = () => change({ picks: [], island: -1, marker: -1 });

export function approach(camera, point) {
  camera.glide({
    target: point,
    distance: Math.max(Math.min(camera.distance, 4 * scene.headroom), camera.depthOf(point) / 2.5),
  });
}

/** Takes away what is over the marker, and goes there. */
export function visitMarker(camera, marker) {
  const { at, top } = scene.markers[marker];
  change({ marker: -1, top, bottom: scene.heights[0] });
  camera.glide({
    target: at,
    distance: Math.min(camera.distance, 10 * scene.headroom),
    pitch: Math.max(camera.pitch, 0.9),
  });
}

export function visitIsland(camera, island) {
  if (state.island === island) return change({ island: -1 });
  const box = scene.islandBoxes[island];
  if (!isInSlice(box[1][2])) showFloor(0);
  change({ island });
  camera.glide(camera.framing([corners(box)]));
}
