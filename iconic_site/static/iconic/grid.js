// Comforts for a page of photos: lasting ticks, retries, enlarging and arrow keys.
const form = document.getElementById("task");
const boxes = [...form.querySelectorAll("[name=photo]")];
const none = form.elements.none;
const warning = document.getElementById("warning");
const dialog = document.querySelector("dialog");
const tickButton = document.getElementById("tick");
const RETRY_DELAYS = [500, 1500, 4000];

const imageOf = (box) => box.nextElementSibling;
const linkOf = (box) => box.closest("li").querySelector("a");
const hasLoaded = (box) => imageOf(box).complete && imageOf(box).naturalWidth > 0;

// Ticks live in this tab's history entry and, where it is allowed, in the browser's storage.
function save() {
  const chosen = [...form.querySelectorAll(":checked")].map((one) => `${one.name}=${one.value}`);
  history.replaceState(chosen, "");
  try {
    localStorage.setItem("ticks", JSON.stringify({ [location.pathname]: chosen }));
  } catch {}
}

function restore() {
  let chosen = history.state;
  try {
    if (form.method === "post") chosen ??= JSON.parse(localStorage.ticks)[location.pathname];
  } catch {}
  for (const input of chosen ? form.querySelectorAll("input") : []) {
    input.checked = chosen.includes(`${input.name}=${input.value}`);
  }
}

function showTally() {
  const count = boxes.filter((box) => box.checked).length;
  document.querySelector(".tally").textContent = count ? `${count} ticked` : "";
}

form.addEventListener("change", ({ target }) => {
  if (target === none && none.checked) boxes.forEach((box) => (box.checked = false));
  if (target.name === "photo") none.checked = false;
  warning.hidden = true;
  showTally();
  save();
});

function retryOnFailure(box) {
  const image = imageOf(box);
  const address = image.src;
  let tries = 0;
  const retry = () => {
    if (tries < RETRY_DELAYS.length) {
      setTimeout(() => (image.src = `${address}?try=${tries}`), RETRY_DELAYS[tries++]);
    } else {
      box.disabled = true;
      box.closest("li").classList.add("failed");
    }
  };
  image.addEventListener("error", retry);
  if (image.complete && !hasLoaded(box)) retry();
}

let warnedOfLoading = false;

function objection() {
  const loading = boxes.filter((box) => !box.disabled && !hasLoaded(box)).length;
  if (loading && !warnedOfLoading) {
    warnedOfLoading = true;
    return "Some photos are still loading. Wait for them, or press again to go on without them.";
  }
  if (!none.checked && !boxes.some((box) => box.checked)) {
    return "Tick at least one photo, or “None of these”.";
  }
}

form.addEventListener("submit", (event) => {
  warning.textContent = objection() ?? "";
  warning.hidden = !warning.textContent;
  if (warning.textContent) event.preventDefault();
});

form.addEventListener("formdata", ({ formData }) => {
  for (const box of boxes) if (!hasLoaded(box)) formData.append("unseen", box.value);
});

let enlarged;

function enlarge(box) {
  enlarged = box;
  // A fresh element, with the small copy behind it until the large one arrives.
  const image = Object.assign(new Image(), { src: linkOf(box).href, alt: imageOf(box).alt });
  image.style.backgroundImage = `url("${imageOf(box).src}")`;
  dialog.querySelector("img").replaceWith(image);
  tickButton.textContent = box.checked ? "Untick" : "Tick";
  dialog.showModal();
}

dialog.addEventListener("click", ({ target }) => {
  dialog.close();
  if (target === tickButton) enlarged.click();
});

function onKey(event, index) {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const columns = getComputedStyle(boxes[0].closest("ul")).gridTemplateColumns.split(" ").length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
  if (step) {
    while (boxes[(index += step)]?.disabled);
    (boxes[index] ?? (step > 0 ? none : event.target)).focus();
    boxes[index]?.closest("li").scrollIntoView({ block: "nearest" });
  } else if (event.key === "Enter") {
    event.target.click(); // left alone, Enter would send a half-done page
  } else if (event.key.toLowerCase() === "e") {
    enlarge(event.target);
  } else {
    return;
  }
  event.preventDefault();
}

boxes.forEach((box, index) => {
  retryOnFailure(box);
  box.addEventListener("keydown", (event) => onKey(event, index));
  linkOf(box).tabIndex = -1;
  linkOf(box).addEventListener("click", (event) => {
    event.preventDefault();
    enlarge(box);
  });
});
document.querySelector(".keys").hidden = false;
restore();
showTally();
