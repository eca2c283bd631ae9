// Small comforts for staff pages, switched on by data attributes.

// A form is sent once, and its button shows that it is at work, in the words of `data-working`.
let release = null;

document.addEventListener("submit", (event) => {
  const { target: form, submitter: button } = event;
  if (event.defaultPrevented || form.method !== "post" || !button) return;
  const { confirm: question, working } = button.dataset;
  if (release || (question && !confirm(question))) return event.preventDefault();
  const label = button.textContent;
  button.classList.add("working");
  button.textContent = working ?? label;
  release = () => {
    button.classList.remove("working");
    button.textContent = label;
    release = null;
  };
});
addEventListener("pageshow", () => release?.()); // after Back
window.navigation?.addEventListener("navigateerror", () => release?.()); // after Stop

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
    const boxes = [...target.form.querySelectorAll(`[name="${target.dataset.tickAll}"]`)];
    const tick = boxes.some((box) => !box.checked);
    boxes.forEach((box) => (box.checked = tick));
  }
});
