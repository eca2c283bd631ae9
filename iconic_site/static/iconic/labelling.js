// A page of photos never waits for the model, so its figures follow once the last page is learnt.
const LONGEST_PAUSE_MS = 10_000;

async function followProgress(pause = 400) {
  const shown = document.getElementById("progress");
  if (!shown.dataset.live) return;
  await new Promise((resolve) => setTimeout(resolve, pause));
  const response = await fetch(shown.dataset.live, { redirect: "manual" }).catch(() => null);
  if (response?.type === "opaqueredirect") shown.textContent = "You have been logged out. Log in again to see the progress.";
  if (response?.ok) {
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").body.firstElementChild;
    if (!fresh.isEqualNode(shown)) shown.replaceWith(fresh); // or it would be read out again
  } else if (response?.status < 500) return; // only an outage may pass
  followProgress(Math.min(1.5 * pause, LONGEST_PAUSE_MS));
}

followProgress();
