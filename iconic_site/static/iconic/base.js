// Small comforts for staff pages, switched on by data attributes.

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("click", async ({ target }) => {
  if (target.dataset.copy) {
    const field = document.getElementById(target.dataset.copy);
    field.select();
    await navigator.clipboard.writeText(field.value);
    target.textContent = "Copied";
    setTimeout(() => (target.textContent = "Copy"), 1500);
  }
  if (target.dataset.tickAll) {
    const boxes = [...target.form.querySelectorAll(`[name="${target.dataset.tickAll}"]`)];
    const tick = boxes.some((box) => !box.checked);
    boxes.forEach((box) => (box.checked = tick));
  }
});
