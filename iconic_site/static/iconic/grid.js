// Comforts for a page of photos: lasting ticks, undo, enlarging and the keyboard.
// It builds on rater.js and photos.js.
const form = document.getElementById("task");
const boxes = [...form.querySelectorAll("[name=photo]")];
const { none, attempt, pictures, correct } = form.elements; // two of the practice, one of going back
const warning = document.getElementById("warning");
const dialog = document.querySelector("dialog");
const tickButton = document.getElementById("tick");
const pageKey = [location.pathname, attempt?.value, pictures?.value, correct?.name].join("");
const PAGES_KEPT = 3; // so that going back a page loses nothing on this one

const imageOf = (box) => box.nextElementSibling;
const linkOf = (box) => box.closest("li").querySelector("a");
const isTicked = (box) => box.checked && !box.disabled;
const nameOf = (input) => `${input.name}=${input.value}`;
const chosenNow = () => [...form.querySelectorAll(":checked")].map(nameOf);

function choose(chosen) {
  for (const input of form.querySelectorAll("input")) input.checked = chosen.includes(nameOf(input));
}

function storedPages() {
  try {
    return JSON.parse(localStorage.ticks);
  } catch {
    return {};
  }
}

// Ticks live in this tab's history entry and, where it is allowed, in the browser's storage.
function save(chosen) {
  const others = Object.entries(storedPages()).filter(([key]) => key !== pageKey);
  try {
    const pages = [...others, [pageKey, chosen]].slice(-PAGES_KEPT);
    localStorage.setItem("ticks", JSON.stringify(Object.fromEntries(pages)));
  } catch {}
  history.replaceState(chosen, "");
}

function restore() {
  // A page that is being corrected starts from what was sent.
  const chosen = history.state ?? (form.method === "post" && !correct && storedPages()[pageKey]);
  if (chosen) choose(chosen);
}

function showTally() {
  const count = boxes.filter(isTicked).length;
  const tally = document.querySelector(".tally");
  if (tally) tally.textContent = count ? say("ticked", { count }) : "";
}

const steps = []; // what was chosen after each change, for undoing

function noteChange() {
  if (boxes.some((box) => box.checked)) none.checked = false;
  const chosen = chosenNow();
  if (String(chosen) !== String(steps.at(-1))) steps.push(chosen);
  warning.hidden = true;
  showTally();
  save(chosen);
}

function undo() {
  if (steps.length > 1) steps.pop();
  choose(steps.at(-1));
  noteChange();
}

form.addEventListener("change", ({ target }) => {
  if (target === none && none.checked) boxes.forEach((box) => (box.checked = false));
  noteChange();
});

// A photo that has failed keeps its tick, for when it comes back.
function showFailures() {
  for (const box of boxes) {
    box.disabled = hasFailed(imageOf(box));
    box.closest("li").classList.toggle("failed", box.disabled);
    if (box.disabled) box.closest("li").dataset.failure = say("left_out");
  }
  showTally();
}

document.addEventListener("photochange", showFailures);

form.addEventListener("submit", (event) => {
  if (event.defaultPrevented || "mayBeEmpty" in none.dataset) return;
  if (none.checked || boxes.some(isTicked) || boxes.every((box) => box.disabled)) return;
  refuse(event, say("tick_something"));
});

let enlarged;

function enlarge(box) {
  enlarged = box;
  // A fresh element, with the small copy behind it until the large one arrives.
  const image = Object.assign(new Image(), { src: linkOf(box).href, alt: imageOf(box).alt });
  image.style.backgroundImage = `url("${imageOf(box).src}")`;
  dialog.querySelector("img").replaceWith(image);
  tickButton.textContent = say(box.checked ? "untick" : "tick");
  dialog.showModal();
}

dialog.addEventListener("click", ({ target }) => {
  dialog.close();
  if (target === tickButton) enlarged.click();
});

function onPhotoKey(event, index) {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const columns = getComputedStyle(boxes[0].closest("ul")).gridTemplateColumns.split(" ").length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
  if (step) {
    while (boxes[(index += step)]?.disabled);
    (boxes[index] ?? (step > 0 && !event.shiftKey ? none : event.target)).focus();
    boxes[index]?.closest("li").scrollIntoView({ block: "nearest" });
  } else if (keyName(event) === "e") {
    enlarge(event.target);
  } else {
    return;
  }
  event.preventDefault();
}

// Keys that work wherever the focus is. Other scripts add to them.
const shortcuts = {
  z: undo,
  "ctrl+z": undo,
  n: () => none.click(),
  arrowright: () => document.activeElement === document.body && boxes.find((box) => !box.disabled)?.focus(),
  "ctrl+enter": () => {
    expectEcho();
    form.requestSubmit();
  },
};

document.addEventListener("keydown", (event) => {
  const name = (event.ctrlKey || event.metaKey ? "ctrl+" : "") + keyName(event);
  if (!Object.hasOwn(shortcuts, name) || event.altKey || event.repeat || dialog.open) return;
  if (shortcuts[name]() !== false) event.preventDefault();
});

boxes.forEach((box, index) => {
  box.addEventListener("keydown", (event) => onPhotoKey(event, index));
  linkOf(box).tabIndex = -1;
  linkOf(box).addEventListener("click", (event) => {
    event.preventDefault();
    enlarge(box);
  });
});
document.querySelector(".keys").hidden = false;
steps.push(chosenNow());
restore();
if (String(chosenNow()) !== String(steps[0])) steps.push(chosenNow());
showFailures();
