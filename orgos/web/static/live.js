// Keeps the page level with the files.

import { restoreDrafts } from "./drafts.js";
import { morph } from "./morph.js";
import { steadiedList, watchingPointer } from "./pointer.js";

const POLL_MILLISECONDS = 500;
const NOT_MODIFIED = 304;
const UNAUTHORIZED = 401;
const main = document.getElementById("main");
const offline = document.getElementById("offline");
let latest = 0;
let isRedrawOwed = false;

function show(html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  const focused = document.activeElement;
  document.title = page.title;
  watchingPointer(() => {
    for (const part of page.querySelectorAll("[data-live]")) morph(document.getElementById(part.id), part, steadiedList());
  });
  restoreDrafts();
  if (focused !== document.activeElement && focused.isConnected) focused.focus({ preventScroll: true });
  document.dispatchEvent(new Event("redrawn"));
}

function warn(reason) {
  offline.hidden = false;
  offline.textContent = `This page is out of date: ${reason}`;
}

// With the version that the page has, the server answers only if there is a newer one.
export async function refresh(version = "") {
  const turn = ++latest;
  try {
    const answer = await fetch(location.pathname + location.search, { headers: { "If-None-Match": version } });
    const text = await answer.text();
    if (turn !== latest) return;
    offline.hidden = true;
    if (answer.status === UNAUTHORIZED) warn("the dashboard was started again. Run `orgos dashboard` for its new link.");
    else if (answer.headers.get("Content-Type")?.startsWith("text/html")) show(text);
    else if (answer.status !== NOT_MODIFIED) warn(text);
  } catch {
    warn("the dashboard does not answer. Is `orgos dashboard` running?");
  }
}

async function follow() {
  if (!document.hidden) {
    const version = isRedrawOwed ? "" : main.dataset.version;
    isRedrawOwed = false;
    await refresh(version);
  }
  setTimeout(follow, POLL_MILLISECONDS);
}

// A list that was held still for the pointer gets its true order back.
document.addEventListener("unsteadied", () => (isRedrawOwed = true));

follow();
