// The keyboard.
import { clear, fit, lookFromTop, moveTop, showFloor } from "./actions.js";
import { change, state } from "./state.js";

const TURN = Math.PI / 36;
const PAN_STEP = 0.03;
const ZOOM = 1.2;

export function listenToKeys(camera) {
  const actions = {
    arrowleft: () => camera.orbit(-TURN, 0),
    arrowright: () => camera.orbit(TURN, 0),
    arrowup: () => camera.orbit(0, TURN),
    arrowdown: () => camera.orbit(0, -TURN),
    w: () => camera.walk(0, PAN_STEP),
    s: () => camera.walk(0, -STRIDE),
    a: () => camera.walk(-STRIDE, 0),
    d: () => camera.walk(PAN_STEP, 0),
    "+": () => camera.zoom(1 / ZOOM),
    "=": () => camera.zoom(1 / ZOOM),
    "-": () => camera.zoom(ZOOM),
    "[": () => moveTop(-1),
    "]": () => moveTop(1),
    f: () => fit(camera),
    t: () => lookFromTop(camera),
    c: () => chooseNext("colour"),
    l: () => chooseNext("level"),
    escape: clear,
  };
  for (let floor = 0; floor <= 9; floor++) actions[floor] = () => showFloor(floor);

  addEventListener("keydown", (event) => {
    const action = actions[event.key.toLowerCase()];
    const isForInput = event.target instanceof HTMLInputElement && event.key.startsWith("Arrow");
    // Some keyboards type a bracket with Ctrl and Alt together.
    const isShortcut = event.metaKey || (event.ctrlKey !== event.altKey && !"[]".includes(event.key));
    if (!action || isForInput || isShortcut) return;
    event.preventDefault();
    action();
  });
}

function chooseNext(name) {
  const values = [...document.querySelectorAll(`#${name} button:not([hidden])`)].map((button) => button.value);
  change({ [name]: values[(values.indexOf(state[name]) + 1) % values.length] });
}
