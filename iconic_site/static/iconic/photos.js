// Photos that fail to load are tried again, and those that never came are reported as unseen.
// A photo that the form asks about has `data-position`. One that is given up for now gets
// `data-failed`, and the document hears "photochange". Not deferred, so that it misses no failure.
const FIRST_DELAY_MS = 500;
const LONGEST_DELAY_MS = 30_000;
const QUIET_TRIES = 4; // 4 seconds
const MOST_TRIES = 50; // 20 minutes

const retries = new Map(); // by image
let hasBeenHeldUp = false;
let warnedOfLoading = false;

const hasLoaded = (image) => image.complete && image.naturalWidth > 0;
const hasFailed = (image) => "failed" in image.dataset;
const isPhoto = (element) => element.matches("main img:not(dialog img)");
const missingPhotos = () => [...document.images].filter((one) => isPhoto(one) && !hasLoaded(one));
const askedPhotos = (form) => [...form.querySelectorAll("img[data-position]")];

function loadAgain(image) {
  clearTimeout(retries.get(image)?.timer);
  const address = new URL(image.src);
  address.searchParams.set("try", Date.now());
  image.src = address;
}

// The site's own errors, as opposed to a lost connection or a proxy's error.
async function siteCannotSend(image) {
  const response = await fetch(image.src, { method: "HEAD" }).catch(() => null);
  return [404, 500].includes(response?.status);
}

async function onError({ target: image }) {
  if (!isPhoto(image)) return;
  if (!retries.has(image)) retries.set(image, { tries: 0 });
  const retry = retries.get(image);
  const delay = Math.min(FIRST_DELAY_MS * 1.5 ** retry.tries, LONGEST_DELAY_MS);
  if (retry.tries < MOST_TRIES) retry.timer = setTimeout(loadAgain, delay, image);
  if (retry.tries++ < QUIET_TRIES) return;
  retry.isUnserved = await siteCannotSend(image);
  if (hasLoaded(image)) return;
  image.dataset.failed = "";
  showChange();
}

function onLoad({ target: image }) {
  if (!isPhoto(image) || !(hasFailed(image) || hasBeenHeldUp)) return;
  retries.delete(image);
  delete image.dataset.failed;
  showChange();
}

function makeRetryBar() {
  document.querySelector("main").insertAdjacentHTML(
    "beforeend",
    `<div class="notice row" id="retry">
      <span aria-live="polite"></span><button type="button"></button>
    </div>`,
  );
  const bar = document.getElementById("retry");
  bar.querySelector("button").textContent = say("try_again");
  bar.querySelector("button").addEventListener("click", () => {
    bar.querySelector("span").textContent = say("trying_again");
    missingPhotos().forEach(loadAgain);
  });
  return bar;
}

function showChange() {
  const bar = document.getElementById("retry") ?? makeRetryBar();
  const count = missingPhotos().length;
  const text = count ? say("not_loaded", { count }) : say("all_loaded");
  const status = bar.querySelector("span");
  if (status.textContent !== text) status.textContent = text; // or it would be read out again
  bar.classList.toggle("warning", count > 0);
  bar.querySelector("button").hidden = !count;
  const skip = document.querySelector("[name=skip]");
  if (skip) skip.hidden = !missingPhotos().some(hasFailed);
  const warning = document.getElementById("warning");
  if (warning && hasBeenHeldUp && !count) warning.hidden = true;
  document.dispatchEvent(new Event("photochange"));
}

// The rule of `evaluation/crowd/unseen.py`, and a word about photos that are on their way.
function reasonToWait(form) {
  const sendable = askedPhotos(form).filter((one) => !retries.get(one)?.isUnserved);
  const missing = sendable.filter((one) => !hasLoaded(one));
  if ("everyPhoto" in form.dataset && missing.length) {
    return missing.some(hasFailed) ? say("image_failed") : say("image_loading");
  }
  if (missing.length > Math.max(1, sendable.length / 2)) {
    return say("most_not_loaded");
  }
  if (missing.every(hasFailed)) return;
  if (sendable.length === 1) return say("photo_loading");
  if (warnedOfLoading) return;
  warnedOfLoading = true;
  return say("some_loading");
}

function onSubmit(event) {
  const reason = event.target.id === "task" && event.submitter?.name !== "skip" && reasonToWait(event.target);
  if (!reason) return;
  hasBeenHeldUp = true;
  showChange();
  refuse(event, reason);
}

document.addEventListener("error", onError, true);
document.addEventListener("load", onLoad, true);
document.addEventListener("submit", onSubmit, true);
document.addEventListener("formdata", ({ target, formData }) => {
  for (const photo of askedPhotos(target)) {
    if (!hasLoaded(photo)) formData.append("unseen", photo.dataset.position);
  }
});
addEventListener("online", () => missingPhotos().forEach(loadAgain));
