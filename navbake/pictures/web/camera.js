// Looks at `target` from `distance`. At yaw 0 it faces plan y, so from the top it agrees with the plan view.
import { scene } from "./scene.js";
import { change } from "./state.js";
import { add, clamp, combined, dot, mix, scaled, subtract } from "./vectors.js";

const HALF_VIEW = Math.tan((18 * Math.PI) / 180);
const MARGIN = 1.15;
const GLIDE_MS = 350;
const SIZE = Math.max(Math.hypot(...subtract(...scene.box)), scene.headroom);

export class Camera {
  target = [0, 0, 0];
  distance = SIZE;
  yaw = scene.cells ? 0 : 0.45;
  pitch = scene.cells ? Math.PI / 2 : 0.9;
  hasMoved = false;
  #glide = 0;

  constructor(canvas) {
    this.canvas = canvas;
  }

  /** Right, up and back. */
  get axes() {
    return axesOf(this);
  }

  get eye() {
    return add(this.target, scaled(this.axes[2], this.distance));
  }

  /** From a point in view space to one on the screen, as factors for x and y. */
  get focus() {
    return [Math.max(1, this.canvas.clientHeight) / Math.max(1, this.canvas.clientWidth) / HALF_VIEW, 1 / HALF_VIEW];
  }

  depthOf(point) {
    return dot(subtract(this.eye, point), this.axes[2]);
  }

  /** In CSS pixels; null if it is behind the camera. */
  project(point) {
    const [x, y, back] = this.axes.map((axis) => dot(subtract(point, this.eye), axis));
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const pixels = height / (2 * HALF_VIEW * -back);
    return back < 0 ? [width / 2 + x * pixels, height / 2 - y * pixels] : null;
  }

  /** The direction through a pixel, one unit deep. */
  ray([x, y]) {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const unit = (2 * HALF_VIEW) / height;
    return combined(this.axes, [(x - width / 2) * unit, (height / 2 - y) * unit, -1]);
  }

  /** Slides the target along the line of sight, which moves nothing on the screen. */
  focusAt(point) {
    const distance = Math.max(this.depthOf(point), scene.headroom / 20);
    this.#set({ target: add(this.eye, scaled(this.axes[2], -distance)), distance });
  }

  /** The pivot stays where it is on the screen. */
  orbit(yaw, pitch, pivot = this.target) {
    const offset = this.axes.map((axis) => dot(subtract(this.target, pivot), axis));
    const turned = { yaw: this.yaw + yaw, pitch: clamp(this.pitch + pitch, -1.2, Math.PI / 2) };
    this.#set({ ...turned, target: add(pivot, combined(axesOf(turned), offset)) });
  }

  zoom(factor, pivot = this.target) {
    const distance = clamp(this.distance * factor, scene.headroom / 20, 50 * SIZE);
    this.#set({ target: mix(pivot, this.target, distance / this.distance), distance });
  }

  /** What lies as deep as the target moves by these pixels. */
  pan(x, y) {
    const unit = (2 * HALF_VIEW * this.distance) / this.canvas.clientHeight;
    this.#set({ target: add(this.target, combined(this.axes, [-x * unit, y * unit, 0])) });
  }

  /** Level with the ground, in fractions of the distance. */
  walk(right, ahead) {
    const [across, , back] = axesOf({ yaw: this.yaw, pitch: 0 });
    this.#set({ target: add(this.target, scaled(combined([across, back], [right, -ahead]), this.distance)) });
  }

  /** The pose that just shows these points, which are flat arrays of coordinates; null if none is `isShown`. */
  framing(arrays, { yaw, pitch } = this, isShown = () => true) {
    const axes = axesOf({ yaw, pitch });
    const slopes = this.focus.map((focus) => focus * MARGIN);
    const farthest = ([x, y, z]) => {
      let most = -Infinity;
      for (const points of arrays) {
        for (let at = 0; at < points.length; at += 3) {
          if (isShown(points[at + 2])) most = Math.max(most, x * points[at] + y * points[at + 1] + z * points[at + 2]);
        }
      }
      return most;
    };
    // Each side of the view is a plane, which is pushed out until it touches the last point.
    const sides = slopes.map((slope, axis) =>
      [slope, -slope].map((side) => farthest(add(scaled(axes[axis], side), axes[2]))),
    );
    if (sides[0][0] === -Infinity) return null;
    const [x, y] = sides.map(([a, b], axis) => (a - b) / (2 * slopes[axis]));
    const back = Math.max(...sides.map(([a, b]) => (a + b) / 2)) + scene.headroom;
    const distance = back - (farthest(axes[2]) - farthest(scaled(axes[2], -1))) / 2;
    return { yaw, pitch, target: combined(axes, [x, y, back - distance]), distance };
  }

  glide(pose) {
    const from = { target: this.target, distance: this.distance, yaw: this.yaw, pitch: this.pitch };
    const to = { ...from, ...pose };
    to.yaw -= 2 * Math.PI * Math.round((to.yaw - from.yaw) / (2 * Math.PI));
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return this.#set(to);
    const started = performance.now();
    const step = () => {
      const time = Math.min(1, (performance.now() - started) / GLIDE_MS);
      const t = time * time * (3 - 2 * time);
      const [distance, yaw, pitch] = mix([from.distance, from.yaw, from.pitch], [to.distance, to.yaw, to.pitch], t);
      this.#set({ target: mix(from.target, to.target, t), distance, yaw, pitch });
      if (time < 1) this.#glide = requestAnimationFrame(step);
    };
    step();
  }

  #set(pose) {
    cancelAnimationFrame(this.#glide);
    Object.assign(this, pose, { hasMoved: true });
    change();
  }
}

function axesOf({ yaw, pitch }) {
  const [sinYaw, cosYaw, sin, cos] = [Math.sin(yaw), Math.cos(yaw), Math.sin(pitch), Math.cos(pitch)];
  return [
    [cosYaw, sinYaw, 0],
    [-sinYaw * sin, cosYaw * sin, cos],
    [sinYaw * cos, -cosYaw * cos, sin],
  ];
}
