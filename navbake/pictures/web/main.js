// Starts the page.
import { overview } from "./actions.js";
import { Camera } from "./camera.js";
import { byId } from "./dom.js";
import { listenToGestures } from "./gestures.js";
import { listenToKeys } from "./keys.js";
import { buildLabels } from "./labels.js";
import { buildPanel } from "./panel.js";
import { buildReadout } from "./readout.js";
import { Renderer } from "./renderer.js";
import { scene } from "./scene.js";
import { change, notify, onChange } from "./state.js";
import { corners } from "./vectors.js";

function start(canvas) {
  const camera = new Camera(canvas);
  buildPanel(camera);
  // The buffer is kept, so that the view can be printed or copied.
  const gl = canvas.getContext("webgl2", { preserveDrawingBuffer: true });
  if (!gl) {
    byId("trouble").hidden = false;
    byId("hint").hidden = true;
    return notify();
  }
  let renderer = new Renderer(gl, camera);
  onChange(() => gl.isContextLost() || renderer.draw());
  canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
  canvas.addEventListener("webglcontextrestored", () => {
    renderer = new Renderer(gl, camera);
    change();
  });
  buildLabels(camera);
  buildReadout();
  listenToGestures(canvas, camera);
  listenToKeys(camera);
  // It also fires for the first size.
  new ResizeObserver(() => {
    if (!camera.hasMoved)
      Object.assign(camera, scene.opening ? camera.framing([corners(scene.opening)]) : overview(camera));
    notify();
  }).observe(canvas);
}

start(byId("view"));
