// Sends dropped or chosen files in batches, then submits the form to start their import.

const BATCH_FILES = 90; // Django takes 100 a request.
const BATCH_BYTES = 16e6;
const TRIES = 3;
const MOST_LISTED = 500;

const $ = (id) => document.getElementById(id);
const form = $("upload");
const list = $("selection").querySelector("ul");
const kept = form.querySelector(".kept:has([name=token])"); // sent before, with a refused form
let chosen = []; // { path, file }
let reading = Promise.resolve();
let batches = [];
let delivered = 0;

const bytesIn = (files) => files.reduce((sum, { file }) => sum + file.size, 0);
const counted = ({ length }) => `${length.toLocaleString("en")} file${length === 1 ? "" : "s"}`;
const megabytes = (bytes) => `${(bytes / 1e6).toLocaleString("en", { maximumFractionDigits: 1 })} MB`;

function complain(message) {
  $("upload-error").textContent = message;
  $("upload-error").hidden = !message;
}

function choose(files) {
  const identity = ({ path, file }) => [path, file.size, file.lastModified].join();
  const had = new Set(chosen.map(identity));
  chosen = chosen.concat(files.filter((each) => !had.has(identity(each))));
  showChosen();
}

function remove(files) {
  const unwanted = new Set(files);
  chosen = chosen.filter((each) => !unwanted.has(each));
  [batches, delivered] = [[], 0]; // those of an interrupted upload may hold them
  showChosen();
  (chosen.length ? list : form.querySelector("[data-open]")).focus();
}

// A line for each loose file, and one for each folder.
function showChosen() {
  const tops = new Map();
  for (const each of chosen) {
    const top = each.path.replace(/\/.*/s, "/");
    (tops.get(top) ?? tops.set(top, []).get(top)).push(each);
  }
  list.replaceChildren(...[...tops].slice(0, MOST_LISTED).map(line));
  const unlisted = tops.size > MOST_LISTED ? ` The first ${MOST_LISTED} are listed.` : "";
  const instead = kept ? " They replace what you sent before." : "";
  $("chosen").textContent = `${counted(chosen)} chosen, ${megabytes(bytesIn(chosen))}.${unlisted}${instead}`;
  $("selection").hidden = !chosen.length;
  if (kept) kept.hidden = chosen.length > 0;
  complain("");
}

function line([top, files]) {
  const item = $("selection").querySelector("template").content.firstElementChild.cloneNode(true);
  const [name, size, button] = item.children;
  name.textContent = top;
  size.textContent = top.endsWith("/") ? counted(files) : "";
  button.setAttribute("aria-label", `Remove ${top}`);
  button.addEventListener("click", () => remove(files));
  return item;
}

async function filesIn(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = entry.createReader();
  const found = [];
  // A reader gives a folder's entries a hundred at a time.
  for (;;) {
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!entries.length) return found.flat(2);
    found.push(await Promise.all(entries.map(filesIn)));
  }
}

function dropped(item) {
  const entry = item.webkitGetAsEntry();
  const file = item.getAsFile();
  return entry?.isDirectory ? filesIn(entry) : file ? [{ path: file.name, file }] : [];
}

function divide(files) {
  const parts = [];
  let bytes = Infinity;
  for (const each of files) {
    if (bytes + each.file.size > BATCH_BYTES || parts.at(-1).length === BATCH_FILES) {
      parts.push([]);
      bytes = 0;
    }
    parts.at(-1).push(each);
    bytes += each.file.size;
  }
  return parts;
}

function post(number, onProgress) {
  const body = new FormData();
  body.set("csrfmiddlewaretoken", form.elements.csrfmiddlewaretoken.value);
  body.set("token", form.dataset.token);
  body.set("number", number);
  for (const { path, file } of batches[number]) {
    body.append("paths", path);
    body.append("files", file, "file");
  }
  return new Promise((resolve) => {
    const request = new XMLHttpRequest(); // fetch cannot report an upload's progress
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onloadend = () => resolve(request);
    request.open("POST", form.dataset.batchUrl);
    request.send(body);
  });
}

// A server that refuses a large body unread may cut the connection, so its answer never arrives.
async function explain({ status, responseText }) {
  const again = `press “${$("send").textContent}” to go on from where it stopped`;
  const page = await fetch(location.href, { method: "HEAD", redirect: "manual" }).catch(() => null);
  if (page?.type === "opaqueredirect") return `You have been logged out; log in again in another tab, then ${again}.`;
  if (page?.status === 403) return "You are no longer an admin, so you cannot add files.";
  if (status === 400 && !responseText.includes("<html")) return responseText;
  if (status === 413) return "A file is larger than this site's proxy allows; split it, or use a server folder.";
  return `The upload was interrupted; ${again}.`;
}

async function upload() {
  batches = batches.concat(divide(chosen.slice(batches.flat().length)));
  const total = bytesIn(chosen);
  let sent = bytesIn(batches.slice(0, delivered).flat());
  for (let failures = 0; delivered < batches.length; ) {
    const size = bytesIn(batches[delivered]);
    const request = await post(delivered, (share) => {
      $("sending").firstElementChild.value = (sent + share * size) / (total || 1);
      $("sending").lastElementChild.textContent = `${megabytes(sent + share * size)} of ${megabytes(total)} sent. Keep this page open.`;
    });
    if (request.status === 204) [delivered, sent, failures] = [delivered + 1, sent + size, 0];
    else if (++failures === TRIES || (request.status && request.status < 500)) throw new Error(await explain(request));
    else await new Promise((resolve) => setTimeout(resolve, 1000 * failures));
  }
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  $("send").disabled = $("drop").inert = $("selection").inert = true;
  await reading;
  if (!chosen.length && form.elements.token.checked) return form.submit();
  try {
    if (!chosen.length) throw new Error("There is nothing to add yet; drop or choose some files.");
    complain("");
    $("sending").hidden = false;
    await upload();
    Object.assign(form.elements.token, { value: form.dataset.token, checked: true });
    form.elements.batches.value = batches.length;
    form.submit();
  } catch (error) {
    complain(error.message);
    $("send").disabled = $("drop").inert = $("selection").inert = false;
  }
});

for (const input of [$("files"), $("folder")]) {
  input.addEventListener("change", () => {
    choose([...input.files].map((file) => ({ path: file.webkitRelativePath || file.name, file })));
    input.value = "";
  });
}
for (const button of form.querySelectorAll("[data-open]")) {
  button.addEventListener("click", () => $(button.dataset.open).click());
}
$("remove-all").addEventListener("click", () => remove(chosen));
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  $("drop").classList.add("over");
});
document.addEventListener("dragleave", () => $("drop").classList.remove("over"));
document.addEventListener("drop", (event) => {
  event.preventDefault();
  $("drop").classList.remove("over");
  if ($("send").disabled) return;
  $("selection").hidden = false;
  $("chosen").textContent = "Looking through the files…";
  reading = Promise.all([reading, ...[...event.dataTransfer.items].map(dropped)]).then(
    ([, ...found]) => choose(found.flat()),
    () => {
      showChosen();
      complain("Some of the dropped files cannot be read; use “Choose a folder” instead.");
    },
  );
});
// A page restored by the Back button would otherwise reuse a finished upload's token.
addEventListener("pageshow", (event) => event.persisted && location.reload());
$("choosers").hidden = false;
$("plain").hidden = true;
