// Drawing one rectangle on a photo. It is kept as [x0, y0, x1, y1] in fractions of the photo,
// so it does not depend on the screen's size or zoom. It builds on photos.js.
const easel = document.querySelector(".easel");
const canvas = easel.querySelector(".canvas");
const photo = canvas.querySelector("img");
const rectangle = canvas.querySelector(".rectangle");
const form = easel.closest("form");
const { box: field, none } = form.elements;
const warning = document.getElementById("warning");
const lost = document.getElementById("lost");
const isTask = form.id === "task";
const SMALLEST = 0.02;
const STEP = 0.01;

const clamp = (value, least = 0, most = 1) => Math.min(Math.max(value, least), most);
const parse = (text) => (text.split(",").length === 4 ? text.split(",").map(Number) : null);
const percent = (fraction) => `${fraction * 100}%`;
const isBigEnough = ([x0, y0, x1, y1]) => Math.min(x1 - x0, y1 - y0) >= SMALLEST;

let box = null;
for (const side of ["width", "height"]) canvas.style.setProperty(`--${side}`, canvas.dataset[side]);

function place(element, [x0, y0, x1, y1]) {
  element.style.inset = [y0, 1 - x1, 1 - y1, x0].map(percent).join(" ");
}

function show(corners) {
  rectangle.hidden = !corners;
  if (corners) place(rectangle, corners);
}

function keep(corners) {
  box = corners;
  show(box);
  field.value = box ? box.map((edge) => edge.toFixed(4)).join(",") : "";
  if (box) none.checked = false;
  warning.hidden = true;
  const [left, top, right, bottom] = (box ?? []).map((edge) => Math.round(edge * 100));
  const spoken = say("rectangle_at", { left, top, right, bottom });
  document.getElementById("spoken").textContent = box ? spoken : "";
}

function moved(corners, [dx, dy]) {
  const shift = [clamp(dx, -corners[0], 1 - corners[2]), clamp(dy, -corners[1], 1 - corners[3])];
  return corners.map((edge, index) => clamp(edge + shift[index % 2]));
}

// `edges` lists the indices to pull. One that is pulled past its opposite swaps with it.
function pulled(corners, edges, shift) {
  const [a, b, c, d] = corners.map((edge, index) =>
    clamp(edges.includes(index) ? edge + shift[index % 2] : edge),
  );
  return [Math.min(a, c), Math.min(b, d), Math.max(a, c), Math.max(b, d)];
}

function pointOf({ clientX, clientY }) {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  return [(clientX - left) / width, (clientY - top) / height];
}

let drag = null;

function dragged(event) {
  const shift = pointOf(event).map((value, axis) => value - drag.start[axis]);
  if (drag.target === rectangle) return moved(box, shift);
  const { edges } = drag.target.dataset;
  return edges ? pulled(box, edges, shift) : pulled([...drag.start, ...drag.start], "23", shift);
}

easel.addEventListener("pointerdown", (event) => {
  if (!event.isPrimary || event.button || !hasLoaded(photo)) return;
  drag = { id: event.pointerId, start: pointOf(event), target: event.target };
  easel.setPointerCapture(event.pointerId);
  canvas.focus({ preventScroll: true, focusVisible: false });
  event.preventDefault();
});
easel.addEventListener("pointermove", (event) => {
  if (event.pointerId === drag?.id) show(dragged(event));
});
// Left alone, a quick stroke ends in an unseen fling that swallows the next tap.
easel.addEventListener("touchmove", (event) => {
  if (canvas.contains(event.target) && event.cancelable) event.preventDefault();
});
for (const ending of ["pointerup", "pointercancel"]) {
  easel.addEventListener(ending, (event) => {
    if (event.pointerId !== drag?.id) return;
    const corners = dragged(event);
    // A stray tap must not wipe out a finished rectangle.
    keep(ending === "pointerup" && isBigEnough(corners) ? corners : box);
    drag = null;
  });
}

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

canvas.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || drag) return;
  const shift = ARROWS[event.key]?.map((sign) => sign * STEP * (event.repeat ? 2 : 1));
  if (shift && box) {
    const corners = event.shiftKey ? pulled(box, "23", shift) : moved(box, shift);
    if (!event.shiftKey || isBigEnough(corners)) keep(corners);
  } else if (shift || event.key === " ") {
    if (hasLoaded(photo)) keep(box ?? [0.25, 0.25, 0.75, 0.75]);
  } else if (["Escape", "Delete", "Backspace"].includes(event.key)) {
    keep(null);
  } else if (keyName(event) === "n") {
    none.click();
  } else if (event.key === "Enter") {
    if (!event.repeat) form.querySelector(".primary")?.click();
  } else {
    return;
  }
  event.preventDefault();
});

none.addEventListener("change", () => none.checked && keep(null));
document.getElementById("clear").addEventListener("click", () => {
  none.checked = false;
  keep(null);
});
for (const other of canvas.querySelectorAll("[data-corners]")) {
  place(other, parse(other.dataset.corners));
}
for (const button of form.querySelectorAll("[data-use]")) {
  button.addEventListener("click", () => keep(parse(button.dataset.use)));
}

function showFailure() {
  canvas.hidden = hasFailed(photo);
  lost.hidden = !canvas.hidden;
}
document.addEventListener("photochange", showFailure);
showFailure();

form.addEventListener("submit", (event) => {
  if (event.defaultPrevented || hasFailed(photo) || event.submitter?.name === "undo") return;
  if (box || none.checked) return;
  warning.textContent = say("draw_something");
  warning.hidden = false;
  event.preventDefault();
});

// A rater's unsent answer survives a reload.
if (isTask) {
  addEventListener("pagehide", () => {
    try {
      sessionStorage.drawing = JSON.stringify({ [location.pathname]: [field.value, none.checked] });
    } catch {}
  });
  try {
    [field.value, none.checked] = JSON.parse(sessionStorage.drawing)[location.pathname];
  } catch {}
}
keep(parse(field.value));
