// Small comforts for staff pages, switched on by data attributes.

// A form is sent once, and its button shows that it is at work, in the words of `data-working`.
let release = null;
let sending = null;

document.addEventListener("submit", (event) => {
  const { target: form, submitter: button } = event;
  if (event.defaultPrevented || form.method !== "post" || !button) return;
  const { confirm: question, working } = button.dataset;
  if (release || (question && !confirm(question))) return event.preventDefault();
  const label = button.textContent;
  button.classList.add("working");
  button.textContent = working ?? label;
  sending = form;
  release = () => {
    button.classList.remove("working");
    button.textContent = label;
    release = sending = null;
  };
});
addEventListener("pageshow", () => release?.()); // after Back
window.navigation?.addEventListener("navigateerror", () => release?.()); // after Stop

// If htmx meets an error, a form with `data-resend` is sent the plain way, so the user sees why.
function resend(event) {
  const { requestConfig, xhr } = event.detail;
  const form = requestConfig.elt;
  if (xhr.status === 200 || !("resend" in form.dataset)) return;
  event.preventDefault();
  form.submit();
}
document.addEventListener("htmx:beforeSwap", resend);
document.addEventListener("htmx:sendError", resend);

// A refresh replaces the focused control, so its twin in the new content takes the focus.
function identity(control) {
  const { tagName, id, form, textContent } = control;
  const [href, name] = ["href", "name"].map((key) => control.getAttribute(key));
  const words = href || id ? "" : textContent.replace(/[\d,.]+/g, ""); // its figures may have moved on
  return [tagName, id, href, name, form?.getAttribute("action"), words].join();
}

function noteFocus() {
  const control = document.activeElement;
  const wanted = identity(control);
  const twins = () => [...document.getElementsByTagName(control.tagName)].filter((one) => identity(one) === wanted);
  const place = twins().indexOf(control);
  return () => document.activeElement === document.body && twins()[place]?.focus({ preventScroll: true });
}

let restoreFocus = null;
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const isFree = document.activeElement !== document.body && !detail.requestConfig.elt.dataset.thenFocus;
  restoreFocus = isFree ? noteFocus() : null;
});
document.addEventListener("htmx:afterSwap", () => restoreFocus?.());

// If a swap takes the focus away with its form, the focus goes where `data-then-focus` says.
document.addEventListener("htmx:afterSettle", ({ detail }) => {
  const next = detail.requestConfig?.elt.dataset.thenFocus;
  if (next && document.activeElement === document.body) document.querySelector(next)?.focus();
});

// Leaving a form with `data-unsaved` asks first, if it was edited or came back refused ("yes").
function wasSelected(option, { multiple, options }) {
  if (multiple || [...options].some((one) => one.defaultSelected)) return option.defaultSelected;
  return option.index === 0;
}

function isEdited(field) {
  if (field.options) return [...field.options].some((one) => one.selected !== wasSelected(one, field));
  if (field.type === "checkbox" || field.type === "radio") return field.checked !== field.defaultChecked;
  return field.value !== field.defaultValue;
}

addEventListener("beforeunload", (event) => {
  const form = document.querySelector("form[data-unsaved]");
  if (!form || form === sending) return;
  const fields = [...form.querySelectorAll("input, select, textarea")];
  if (form.dataset.unsaved !== "yes" && !fields.some(isEdited)) return;
  event.preventDefault();
  release?.(); // or else staying would leave every button dead
});

// When the login has ended, a live page goes to the login form, unless that would lose typing.
document.addEventListener("htmx:beforeOnLoad", (event) => {
  const { xhr, requestConfig } = event.detail;
  const fields = [...document.querySelectorAll("form[method=post] :is(input, select, textarea)")];
  const typed = fields.filter((field) => !requestConfig.elt.contains(field)).some(isEdited);
  const stays = xhr.status === 401 && typed;
  document.getElementById("logged-out").hidden = !stays;
  if (stays) event.preventDefault();
});

// Logging in again changes the CSRF token, which the forms of an older page must follow.
function renewTokens() {
  const token = document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1];
  if (token) document.getElementsByName("csrfmiddlewaretoken").forEach((field) => (field.value = token));
}
document.addEventListener("submit", renewTokens, { capture: true });
document.addEventListener("htmx:confirm", renewTokens);

// Choosing a file makes the field that it `data-needs` a required one.
document.addEventListener("change", ({ target }) => {
  if (target.dataset.needs) document.getElementById(target.dataset.needs).required = !!target.value;
});

// Browsers offer no way to take a chosen file back.
document.addEventListener("change", ({ target }) => {
  if (target.type !== "file") return;
  if (target.nextElementSibling?.matches(".unchoose")) target.nextElementSibling.remove();
  if (!target.value) return;
  const button = Object.assign(document.createElement("button"), { type: "button", className: "small unchoose" });
  button.textContent = "Remove file";
  button.addEventListener("click", () => {
    target.value = "";
    target.dispatchEvent(new Event("change", { bubbles: true }));
    target.focus();
  });
  target.after(button);
});

// Typing in a field ticks the box that it `data-ticks`, so that what was typed is not left out.
document.addEventListener("input", ({ target }) => {
  if (target.dataset.ticks) document.getElementById(target.dataset.ticks).checked = !!target.value;
});

document.addEventListener("click", async ({ target }) => {
  if (target.dataset.copy) {
    const field = document.getElementById(target.dataset.copy);
    field.select();
    // Plain HTTP has no clipboard, except on this machine.
    await (navigator.clipboard?.writeText(field.value) ?? document.execCommand("copy"));
    target.textContent = "Copied";
    setTimeout(() => (target.textContent = "Copy"), 1500);
  }
  if (target.dataset.tickAll) {
    const boxes = [...target.form.querySelectorAll(`input[name="${target.dataset.tickAll}"]`)];
    const tick = boxes.some((box) => !box.checked);
    boxes.forEach((box) => (box.checked = tick));
  }
});
