// Answering a page's radio groups one after another, and keeping the answers through a reload.
// No answer sends the page, so a key that is held or pressed twice cannot reach the next one.
const NEAREST = { block: "nearest", inline: "nearest" };

const form = document.getElementById("task");
const groups = [...form.querySelectorAll(".question")];
const back = document.getElementById("back"); // the practice has none
const send = form.querySelector("button.primary");
// The first image's address is this rater's and this page's alone.
const pageKey = `${form.querySelector("img").getAttribute("src")} ${form.elements.attempt?.value}`;

let current;
let byPointer = false;

const radiosOf = (group) => [...group.querySelectorAll("input")];
const isOpen = (group) => !group.querySelector(":checked");
// The style sheet locks an answer once the prompt is in view, so that it holds without a script.
const isLocked = (group) => getComputedStyle(group).pointerEvents === "none";
const earlier = () => groups.slice(0, groups.indexOf(current)).filter((one) => !isLocked(one)).pop();

function keep() {
  const chosen = groups.map((group) => group.querySelector(":checked")?.value);
  history.replaceState({ [pageKey]: chosen }, "");
  try {
    localStorage.answers = JSON.stringify({ [pageKey]: chosen });
  } catch {}
}

function restore() {
  let chosen = history.state?.[pageKey];
  try {
    if (form.method === "post") chosen ??= JSON.parse(localStorage.answers)[pageKey];
  } catch {}
  groups.forEach((group, at) => {
    const radio = radiosOf(group).find((one) => one.value === chosen?.[at]);
    if (radio && isOpen(group)) radio.checked = true;
  });
}

function mark(group) {
  current = group;
  for (const one of groups) one.classList.toggle("current", one === group);
  if (back) back.disabled = !earlier();
}

// The group takes the focus, not its radio buttons, which leaves the arrow keys to the images.
function goTo(group) {
  group.focus({ preventScroll: true });
  group.scrollIntoView(NEAREST);
}

function moveOn() {
  const later = groups.slice(groups.indexOf(current) + 1);
  const next = later.find(isOpen) ?? groups.find(isOpen) ?? later.find((one) => !isLocked(one));
  if (!next) return send.focus();
  goTo(next);
  if (byPointer) expectEcho(); // the next question may now be under the finger
}

// By the key's place too, since some keyboards have other signs in the row of digits.
function digitOf({ key, code, shiftKey }) {
  if (/^\d$/.test(key)) return key;
  return shiftKey || "+-=_".includes(key) ? undefined : /^Digit(\d)$/.exec(code)?.[1];
}

function answer(digit) {
  const radios = radiosOf(current);
  const values = digit === "0" ? ["0", "10"] : [digit];
  const isWords = current.matches(".attention");
  const radio = isWords ? radios[digit - 1] : radios.find((one) => values.includes(one.value));
  if (!radio || isLocked(current)) return;
  radio.click();
  moveOn();
}

// An arrow key would choose the next radio button, which here is final, so it only moves to it.
function browse(event) {
  const way = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
  if (!way || !event.target.matches("form:has(.prompt) .blind input")) return;
  event.preventDefault();
  const radios = radiosOf(current);
  radios.at((radios.indexOf(event.target) + way) % radios.length).focus();
}

function onKey(event) {
  byPointer = false;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const { key, target } = event;
  const digit = digitOf(event);
  const sends = key === "Enter" && !target.matches("a, button, summary, input:not(:checked)");
  if (!digit && !sends && key !== "Backspace") return;
  event.preventDefault();
  event.stopPropagation();
  if (event.repeat) return;
  if (digit) answer(digit);
  else if (sends) send.click();
  else goTo(target === send ? current : (earlier() ?? current));
}

document.addEventListener("keydown", onKey, true);
form.addEventListener("keydown", browse);
back?.addEventListener("click", () => goTo(earlier()));
form.addEventListener("pointerdown", () => (byPointer = true));
form.addEventListener("focusin", ({ target }) => mark(target.closest(".question") ?? current));
form.addEventListener("click", ({ target }) => {
  if (!target.matches("[type=radio]")) return;
  mark(target.closest(".question"));
  keep();
  document.getElementById("warning").hidden = true;
  if (byPointer) moveOn();
});
form.addEventListener("submit", (event) => {
  const open = groups.find(isOpen);
  if (!open || event.defaultPrevented || event.submitter?.name === "skip") return;
  refuse(event, say("please_answer", { question: open.querySelector("legend").textContent }));
  goTo(open);
});
// A phone that is turned must still show the question that the keys and the rater are at.
addEventListener("resize", () => current.closest(".questions") && current.scrollIntoView(NEAREST));

if (back) back.hidden = groups.length === 1;
restore();
mark(groups.find(isOpen) ?? groups.at(-1));
if (form.querySelector(":checked")) goTo(current);
