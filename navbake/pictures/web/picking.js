// Finds what is seen at a pixel.
import { scene } from "./scene.js";
import { isInSlice, state } from "./state.js";
import { add, scaled } from "./vectors.js";

/** The point, with the `piece` of ground or the `face` of the level that it is on; or null. */
export function pick(camera, pixel) {
  const [eye, ray] = [camera.eye, camera.ray(pixel)];
  const ground = state.hidden.has("Ground") ? null : firstHit(scene.ground, eye, ray, true);
  // Glass is picked only where no ground is seen through it.
  const isInTheWay = state.level === "solid" || (state.level === "glass" && !ground);
  const level = isInTheWay ? firstHit(scene.level, eye, ray, scene.level.isTwoSided) : null;
  const slack = ground && ground.depth * 0.002 + scene.lift / Math.max(0.05, Math.abs(ray[2]));
  if (level && (!ground || level.depth < ground.depth - slack)) return { point: level.point, face: level.index };
  return ground && { point: ground.point, piece: scene.cells ? cellAt(ground.point) : ground.index };
}

function cellAt([x, y]) {
  const {
    box: [low, high],
    columns,
    rows,
  } = scene.cells;
  const column = Math.min(columns - 1, Math.floor(((x - low[0]) / (high[0] - low[0])) * columns));
  const row = Math.min(rows - 1, Math.floor(((high[1] - y) / (high[1] - low[1])) * rows));
  return Math.max(0, row) * columns + Math.max(0, column);
}

/** Tries every triangle, in scalars: that is quick enough for a million of them. */
// prettier-ignore
function firstHit({ vertices, faces }, eye, ray, isTwoSided) {
  const [dx, dy, dz] = ray;
  let depth = Infinity;
  let index = -1;
  for (let corner = 0; corner < faces.length; corner += 3) {
    const a = 3 * faces[corner], b = 3 * faces[corner + 1], c = 3 * faces[corner + 2];
    const ax = vertices[a], ay = vertices[a + 1], az = vertices[a + 2];
    const ux = vertices[b] - ax, uy = vertices[b + 1] - ay, uz = vertices[b + 2] - az;
    const vx = vertices[c] - ax, vy = vertices[c + 1] - ay, vz = vertices[c + 2] - az;
    const px = dy * vz - dz * vy, py = dz * vx - dx * vz, pz = dx * vy - dy * vx;
    const facing = ux * px + uy * py + uz * pz;
    if (facing === 0 || (facing < 0 && !isTwoSided)) continue;
    const ex = eye[0] - ax, ey = eye[1] - ay, ez = eye[2] - az;
    const alongU = (ex * px + ey * py + ez * pz) / facing;
    if (alongU < -1e-9 || alongU > 1 + 1e-9) continue;
    const qx = ey * uz - ez * uy, qy = ez * ux - ex * uz, qz = ex * uy - ey * ux;
    const alongV = (dx * qx + dy * qy + dz * qz) / facing;
    const t = (vx * qx + vy * qy + vz * qz) / facing;
    if (alongV < -1e-9 || alongU + alongV > 1 + 1e-9) continue;
    if (t > 0 && t < depth && isInSlice(eye[2] + dz * t)) {
      depth = t;
      index = corner / 3;
    }
  }
  return index < 0 ? null : { depth, index, point: add(eye, scaled(ray, depth)) };
}
