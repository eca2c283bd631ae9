// Selecting photos of a pool: all on the page, ranges with Shift, and their count.
{
  const form = document.getElementById("chosen");
  const all = document.getElementById("choose-all");
  const boxes = [...form.querySelectorAll("[name=photo]")];
  let anchor = null; // the place of the photo that was clicked last

  function showCount() {
    const count = boxes.filter((box) => box.checked).length;
    document.getElementById("chosen-count").value = `${count} selected`;
    all.checked = count === boxes.length;
    all.indeterminate = count > 0 && !all.checked;
    form.querySelectorAll("button").forEach((button) => (button.disabled = !count));
  }

  form.addEventListener("click", (event) => {
    const box = event.target.closest(".tickable")?.control;
    if (!box) return;
    if (event.target !== box) {
      // Firefox does not pass a click with Shift from a label to its box.
      event.preventDefault();
      box.checked = !box.checked;
      box.focus({ preventScroll: true });
    }
    const place = boxes.indexOf(box);
    if (event.shiftKey && anchor !== null) {
      const range = boxes.slice(Math.min(anchor, place), Math.max(anchor, place) + 1);
      range.forEach((other) => (other.checked = box.checked));
    }
    anchor = place;
    showCount();
  });

  all.addEventListener("change", () => {
    boxes.forEach((box) => (box.checked = all.checked));
    showCount();
  });

  all.parentElement.hidden = false;
  showCount();
  addEventListener("pageshow", showCount); // Back brings the ticks back
}
