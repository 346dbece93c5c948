// Draws the scene: first what is solid, then what lies on the ground, then what is seen through.
import { groundColours, rgb } from "./colours.js";
import { program, setTexture, shape, strokes } from "./gl.js";
import { scene } from "./scene.js";
import { ENDLESS, sliceBottom, sliceTop, state } from "./state.js";

const SKY = rgb("#e9edf2"),
  CLAY = rgb("#f1f1ef"),
  GLASS = rgb("#6b7a90"),
  INK = rgb("#1b2635"),
  WHITE = [1, 1, 1];
const EVERY_HEIGHT = [-ENDLESS, ENDLESS];
const PULL = 0.0005;

export class Renderer {
  #painted = "";

  constructor(gl, camera) {
    const { ground, level } = scene;
    Object.assign(this, { gl, camera, faces: program(gl, "face"), lines: program(gl, "line") });
    this.ground = shape(gl, gl.TRIANGLES, unshared(ground));
    this.seams = shape(gl, gl.LINES, ground.seams);
    this.outline = strokes(gl, ground.outline);
    this.level = shape(gl, gl.TRIANGLES, level.vertices, level.faces);
    this.creases = shape(gl, gl.LINES, level.vertices, level.creases);
    this.grid = shape(gl, gl.LINES, scene.grid.ends);
    this.fills = scene.fills.map((fill) => ({ ...fill, shape: shape(gl, gl.TRIANGLES, fill.corners) }));
    this.strokes = scene.strokes.map((stroke) => ({ ...stroke, shape: strokes(gl, stroke.ends) }));
    setTexture(gl, new Uint8Array(4), 1, 1);
  }

  draw() {
    const { gl } = this;
    const isShown = ({ layer }) => !state.hidden.has(layer);
    this.#begin();
    if (state.level === "solid") this.#drawSolidLevel();
    if (isShown({ layer: "Ground" })) this.#drawGround();
    gl.depthMask(false);
    if (!scene.cells) this.#face({ opacity: 0.12, slice: EVERY_HEIGHT }, this.grid, INK);
    for (const { shape, colour, opacity } of this.fills.filter(isShown)) {
      this.#face({ opacity, shading: 0.4, pull: 2 * PULL, lift: scene.lift }, shape, rgb(colour));
    }
    if (state.level === "glass") this.#drawGlassLevel();
    const shown = this.strokes.filter(isShown);
    // What lies behind other things, or outside the slice, still shows faintly.
    gl.disable(gl.DEPTH_TEST);
    for (const stroke of shown.filter(({ isVital }) => isVital))
      this.#stroke(stroke, { opacity: 0.3, slice: EVERY_HEIGHT });
    gl.enable(gl.DEPTH_TEST);
    for (const stroke of shown.filter(({ isVital }) => isVital))
      this.#stroke(stroke, { ink: WHITE, width: stroke.width + 2 });
    for (const stroke of shown) this.#stroke(stroke);
  }

  #begin() {
    const { gl, camera } = this;
    const { canvas } = gl;
    const pixel = Math.min(2, devicePixelRatio);
    const screen = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.max(1, size));
    const [width, height] = screen.map((size) => Math.round(size * pixel));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const view = { eye: camera.eye, axes: camera.axes.flat(), focus: camera.focus, near: camera.distance / 100 };
    const floorBottom = scene.floors[scene.floors.indexOf(sliceTop()) - 1];
    const haze = floorBottom === undefined ? undefined : [floorBottom, scene.headroom];
    this.shared = { ...view, haze, screen, pixel, slice: [sliceBottom(), sliceTop()], opacity: 1 };
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.depthMask(true);
    gl.clearColor(...SKY, 1);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.enable(gl.DEPTH_TEST);
    gl.enable(gl.BLEND);
    gl.blendFuncSeparate(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA, gl.ZERO, gl.ONE);
  }

  /** Faces are not drawn from behind, so ceilings and near walls of a room open up. */
  #drawSolidLevel() {
    const { gl } = this;
    if (!scene.level.isTwoSided) gl.enable(gl.CULL_FACE);
    this.#face({ shading: 0.42, section: 0.8 }, this.level, CLAY);
    gl.disable(gl.CULL_FACE);
    gl.depthMask(false);
    this.#face({ opacity: 0.16, pull: PULL }, this.creases, INK);
    gl.depthMask(true);
  }

  #drawGlassLevel() {
    this.#face({ opacity: 0.05 }, this.level, GLASS);
    this.#face({ opacity: 0.14 }, this.creases, INK);
  }

  #drawGround() {
    const { gl } = this;
    const { cells, lift } = scene;
    this.#paintGround();
    const heights = state.colour === "height" ? scene.ground.heights : undefined;
    const [low, high] = cells?.box ?? [];
    const cell_box = cells && [low[0], high[1], high[0] - low[0], low[1] - high[1]];
    this.#face({ shading: 0.45, pull: PULL, lift, heights, ...(cells && { cell_box }) }, this.ground);
    gl.depthMask(false);
    // From afar, lines of a fixed width would cover a large mesh.
    const nearness = Math.min(1, (40 * scene.ground.detail) / this.camera.distance);
    if (!state.hidden.has("Polygons")) this.#face({ opacity: 0.4 * nearness, pull: 3 * PULL, lift }, this.seams, WHITE);
    this.#stroke({ shape: this.outline, colour: "#1b2635", width: 0.7 + 0.9 * nearness }, { pull: 4 * PULL });
  }

  #paintGround() {
    const wanted = `${state.colour} ${state.island}`;
    if (this.#painted === wanted) return;
    this.#painted = wanted;
    if (scene.cells) setTexture(this.gl, groundColours(1), scene.cells.columns, scene.cells.rows);
    else this.ground.paint(groundColours(3));
  }

  #face(values, shape, colour) {
    this.faces({ ...this.shared, ...values });
    shape.draw(colour);
  }

  #stroke({ shape, colour, width, dash }, values = {}) {
    this.lines({ ...this.shared, ink: rgb(colour), width, dash, pull: 10 * PULL, lift: scene.lift, ...values });
    shape.draw();
  }
}

/** Three vertices of its own for each triangle, so that each can have its own colour. */
function unshared({ vertices, faces }) {
  return new Float32Array(3 * faces.length).map((_, at) => vertices[3 * faces[Math.floor(at / 3)] + (at % 3)]);
}
