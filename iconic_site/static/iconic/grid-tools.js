// Ticking many photos at once, for labellers. It builds on grid.js.
// Studies that compare methods go without: there, each tick is a judgement of its own.
const tools = document.getElementById("tools");

// The range being chosen: its two ends, the tick that it spreads, and the ticks from before it.
let range = null;

function startRange(index, tick) {
  range = { from: index, to: index, tick, before: boxes.map((box) => box.checked) };
}

function extendRange(index) {
  range.to = index;
  const [first, last] = [Math.min(range.from, index), Math.max(range.from, index)];
  boxes.forEach((box, at) => {
    if (!box.disabled) box.checked = first <= at && at <= last ? range.tick : range.before[at];
  });
  noteChange();
}

function tickEach(tickOf) {
  for (const box of boxes) if (!box.disabled) box.checked = tickOf(box);
  range = null;
  noteChange();
}

const actions = {
  all: () => tickEach(() => true),
  clear: () => tickEach(() => false),
  invert: () => tickEach((box) => !box.checked),
  undo: () => {
    range = null;
    undo();
  },
};

boxes.forEach((box, index) => {
  box.closest("label").addEventListener("click", (event) => {
    if (event.shiftKey && range && !box.disabled) {
      if (event.target !== box) event.preventDefault(); // or the label would click its box as well
      box.focus();
      extendRange(index);
    } else if (event.target === box) {
      startRange(index, box.checked);
    }
  });
  // By now grid.js has moved the focus.
  box.addEventListener("keydown", (event) => {
    const reached = boxes.indexOf(document.activeElement);
    if (!event.shiftKey || !event.key.startsWith("Arrow") || reached === index) return;
    if (range?.to !== index) startRange(index, true);
    extendRange(reached);
  });
});
none.addEventListener("change", () => (range = null));

tools.addEventListener("click", ({ target }) => actions[target.dataset.action]?.());
Object.assign(shortcuts, {
  a: actions.all,
  "ctrl+a": actions.all,
  c: actions.clear,
  i: actions.invert,
  z: actions.undo,
  "ctrl+z": actions.undo,
  b: () => document.getElementById("back")?.click(),
});
tools.hidden = false;
