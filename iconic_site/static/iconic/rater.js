// Guards against slips, on every rater page. Each page also works without them.

// Hold a form back, and say why.
function refuse(event, reason) {
  event.preventDefault();
  if (!document.getElementById("warning")) {
    const empty = '<p class="notice warning" id="warning" role="alert"></p>';
    event.target.insertAdjacentHTML("afterbegin", empty);
  }
  const warning = document.getElementById("warning");
  Object.assign(warning, { textContent: reason, hidden: false });
  warning.scrollIntoView({ block: "nearest" });
}

// A browser with no network can still reach a site on its own machine, so ask before giving up.
async function sendIfReachable(event) {
  event.preventDefault();
  try {
    await fetch(document.querySelector("[rel=icon]").href, { cache: "no-store" });
    // `submit` knows of no button, and a name such as "skip" is part of the answer.
    const { name = "", value = "" } = event.submitter ?? {};
    const pressed = Object.assign(document.createElement("input"), { type: "hidden", name, value });
    event.target.append(pressed);
    event.target.submit();
    pressed.remove();
  } catch {
    delete event.target.dataset.sending;
    refuse(event, say("offline"));
  }
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.dataset.sending) event.preventDefault();
  if (event.defaultPrevented) return;
  form.dataset.sending = "yes";
  // A request can be lost on a poor connection, so the button soon works again.
  setTimeout(() => delete form.dataset.sending, 3000);
  if (!navigator.onLine) sendIfReachable(event);
});

// Left alone, Enter on a checkbox or a radio button would send a half-done form.
document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches("[type=checkbox], [type=radio]")) return;
  event.preventDefault();
  if (!event.repeat && !event.ctrlKey && !event.metaKey) event.target.click();
});

// A page that the browser kept in memory may have been answered since.
addEventListener("pageshow", (event) => event.persisted && location.reload());
