// The buttons, keys and gestures that work the viewer.
import {
  clamp, fit, flip, nudge, pan, showActual, showAlone, stage, step, toggleActual, toggleReference, zoomBy,
} from "./viewer.js";

const WHEEL_STEP = Math.SQRT2;

function leave() {
  const help = document.querySelector(".help");
  if (help.open) help.open = false;
  else showAlone(null);
}

const BUTTONS = {
  "zoom-in": () => step(1),
  "zoom-out": () => step(-1),
  actual: () => showActual(),
  fit,
  flip,
  both: () => showAlone(null),
  "show-reference": toggleReference,
};
const KEYS = {
  "+": () => step(1),
  "=": () => step(1),
  "-": () => step(-1),
  z: () => toggleActual(),
  f: flip,
  r: toggleReference,
  escape: leave,
  arrowleft: () => nudge(-1, 0),
  arrowright: () => nudge(1, 0),
  arrowup: () => nudge(0, -1),
  arrowdown: () => nudge(0, 1),
};

for (const [id, act] of Object.entries(BUTTONS)) {
  document.getElementById(id)?.addEventListener("click", (event) => {
    act();
    if (event.detail) event.currentTarget.blur(); // or Enter would press it, not send the page
  });
}

document.addEventListener("keydown", (event) => {
  const name = keyName(event);
  if (!Object.hasOwn(KEYS, name) || event.ctrlKey || event.metaKey || event.altKey) return;
  if (name.startsWith("arrow") && event.target.matches("input, [role=region]")) return;
  event.preventDefault();
  if (!event.repeat || !"zfr".includes(name)) KEYS[name]();
});

// One pointer drags; two also pinch.
const pointers = new Map();
const placeOf = (event) => ({ x: event.clientX, y: event.clientY });

function grip() {
  const [one, other = one] = pointers.values();
  const spread = Math.hypot(one.x - other.x, one.y - other.y);
  return { x: (one.x + other.x) / 2, y: (one.y + other.y) / 2, spread };
}

stage.addEventListener("pointerdown", (event) => {
  if (event.button) return;
  stage.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, placeOf(event));
});
stage.addEventListener("pointermove", (event) => {
  if (!pointers.has(event.pointerId)) return;
  const before = grip();
  pointers.set(event.pointerId, placeOf(event));
  const now = grip();
  pan((before.x - now.x) * devicePixelRatio, (before.y - now.y) * devicePixelRatio);
  if (before.spread) zoomBy(now.spread / before.spread, now);
});
for (const type of ["pointerup", "pointercancel"]) {
  stage.addEventListener(type, (event) => pointers.delete(event.pointerId));
}
stage.addEventListener("wheel", (event) => {
  event.preventDefault();
  // A touchpad's pinch comes as a wheel with Control, in much smaller amounts.
  const steps = clamp(-event.deltaY / (event.deltaMode ? 3 : event.ctrlKey ? 30 : 100), -1, 1);
  zoomBy(WHEEL_STEP ** steps, placeOf(event));
});
stage.addEventListener("dblclick", (event) => toggleActual(placeOf(event)));
stage.addEventListener("dragstart", (event) => event.preventDefault());
