// The controls beside the view.
import { fit, floorTop, lookFromTop, showFloor, visitIsland, visitMarker } from "./actions.js";
import { badge, byId, element } from "./dom.js";
import { coordinates, figure, scene } from "./scene.js";
import { change, onChange, state } from "./state.js";

export function buildPanel(camera) {
  byId("summary").textContent = scene.summary;
  byId("level-section").hidden = !scene.level.faces.length;
  byId("slice-section").hidden = Boolean(scene.cells) && !scene.level.faces.length;
  byId("colour").querySelector("[value=height]").hidden = !(scene.ground.heights[1] > scene.ground.heights[0]);
  byId("colour").querySelector("[value=cost]").hidden = !scene.colourings.cost;
  byId("fit").onclick = () => fit(camera);
  byId("from-top").onclick = () => lookFromTop(camera);
  byId("fold").onclick = () => (byId("panel").hidden = !byId("panel").hidden);
  for (const name of ["colour", "level"]) {
    bindChoice(
      name,
      (value) => change({ [name]: value }),
      (value) => state[name] === value,
    );
  }
  buildFloors();
  bindSlider("top", (top) => ({ top, bottom: Math.min(top, state.bottom) }));
  bindSlider("bottom", (bottom) => ({ bottom, top: Math.max(bottom, state.top) }));
  buildMarkers(camera);
  buildLegend(camera);
  buildLayers();
}

function bindChoice(id, choose, isChosen) {
  for (const button of byId(id).children) {
    button.onclick = () => choose(button.value);
    onChange(() => button.setAttribute("aria-pressed", isChosen(button.value)));
  }
}

function buildFloors() {
  const names = ["All", ...scene.floors.map((_, index) => index + 1)];
  byId("floors").append(
    ...names.map((name, value) => element("button", { value, title: value ? `Floor ${name}` : "" }, name)),
  );
  byId("floors").hidden = !scene.floors.length;
  bindChoice(
    "floors",
    (floor) => showFloor(Number(floor)),
    (floor) => state.top === floorTop(Number(floor)),
  );
}

function bindSlider(id, changes) {
  const slider = Object.assign(byId(id), { min: scene.heights[0], max: scene.heights[1], step: "any" });
  slider.oninput = () => change(changes(Number(slider.value)));
  onChange(() => {
    slider.value = state[id];
    byId(`${id}-value`).textContent = heightText(state[id]);
  });
}

const heightText = (height) => `${scene.up} = ${figure(height + scene.origin[2], Math.max(0, scene.decimals - 2))}`;

function buildMarkers(camera) {
  byId("markers-section").hidden = !scene.markers.length;
  scene.markers.forEach(({ at, text, colour }, index) => {
    const onclick = () => visitMarker(camera, index);
    byId("markers").append(
      element("button", { className: "row", onclick }, badge(index + 1, colour), text || coordinates(at)),
    );
  });
}

function buildLegend(camera) {
  const row = ({ sign, colour, text }, onclick) =>
    element(
      onclick ? "button" : "div",
      { className: "row", onclick },
      element("i", { className: `sign ${sign}`, style: { color: colour } }),
      text,
    );
  const [low, high] = scene.ground.heights;
  const byHeight = [
    { sign: "fill", colour: "#fad654", text: heightText(high) },
    { sign: "fill", colour: "#546bcc", text: heightText(low) },
  ];
  let shown = null;
  onChange(() => {
    if (shown === state.colour) return;
    shown = state.colour;
    const keys = [...(scene.colourings[shown]?.keys ?? byHeight), ...scene.keys];
    const visit = (index) => (shown === "island" && scene.islandBoxes[index] ? () => visitIsland(camera, index) : null);
    byId("legend").replaceChildren(...keys.map((key, index) => row(key, visit(index))));
  });
}

function buildLayers() {
  const layers = [
    "Ground",
    ...(scene.cells ? [] : ["Polygons"]),
    ...[...scene.fills, ...scene.strokes].map(({ layer }) => layer),
  ];
  if (scene.markers.length) layers.push("Markers");
  if (scene.names.length) layers.push("Names");
  for (const layer of new Set(layers)) {
    const onchange = ({ target }) => {
      state.hidden[target.checked ? "delete" : "add"](layer);
      change();
    };
    byId("layers").append(
      element("label", {}, element("input", { type: "checkbox", checked: true, autocomplete: "off", onchange }), layer),
    );
  }
}
