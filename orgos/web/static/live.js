// Keeps the page level with the files, and sends its forms. What the reader has typed, opened or focused stays.
"use strict";

const main = document.getElementById("main");
const offline = document.getElementById("offline");
let latest = 0;

const typed = (node) =>
  [...node.querySelectorAll("form[method=post] :is(textarea, input:not([type]))")].some((field) => field.value);
// Not `node.id`, which in a form is its field of that name.
const key = (node) => `${node.nodeName} ${node.getAttribute?.("id")}`;

// Makes `old` like `fresh` in place. A field's value is no attribute, so it is never touched.
function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) return void (old.nodeValue = fresh.nodeValue);
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  const spare = [...old.childNodes];
  const children = [...fresh.childNodes].map((child) => {
    const at = spare.findIndex((node) => key(node) === key(child));
    if (at < 0) return child;
    const [kept] = spare.splice(at, 1);
    morph(kept, child);
    return kept;
  });
  for (const node of spare) {
    if (node.nodeType === Node.ELEMENT_NODE && typed(node)) {
      node.classList.add("gone");
      children.splice([...old.childNodes].indexOf(node), 0, node);
    } else node.remove();
  }
  children.forEach((child, at) => {
    if (old.childNodes[at] !== child) old.insertBefore(child, old.childNodes[at] ?? null);
  });
}

function show(html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  const focused = document.activeElement;
  document.title = page.title;
  for (const part of page.querySelectorAll("[data-live]")) morph(document.getElementById(part.id), part);
  if (focused !== document.activeElement && focused.isConnected) focused.focus({ preventScroll: true });
}

async function refresh(version = "") {
  const turn = ++latest;
  try {
    const answer = await fetch(location.pathname + location.search, { headers: { "If-None-Match": version } });
    const text = await answer.text();
    if (turn !== latest) return;
    const isPage = answer.headers.get("Content-Type")?.startsWith("text/html");
    if (isPage) show(text);
    offline.hidden = isPage || answer.status === 304;
    offline.textContent = `This page is out of date. ${isPage ? "" : text}`;
  } catch {
    offline.hidden = false;
    offline.textContent = "This page is out of date: the dashboard does not answer. Is `orgos dashboard` running?";
  }
}

async function follow() {
  if (!document.hidden) await refresh(main.dataset.version);
  setTimeout(follow, 500);
}

function say(words, ok) {
  const line = document.createElement("p");
  line.className = `notice ${ok ? "green" : "red"}`;
  line.textContent = ok ? words : `Not done: ${words}`;
  line.onclick = () => line.remove();
  document.getElementById("said").replaceChildren(line);
  if (ok) setTimeout(() => line.remove(), 8000);
}

document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (form.method !== "post") return;
  event.preventDefault();
  if (form.ariaBusy || (submitter?.dataset.confirm && !confirm(submitter.dataset.confirm))) return;
  const body = new URLSearchParams(new FormData(form, submitter));
  form.ariaBusy = "true";
  try {
    const answer = await fetch(submitter?.getAttribute("formaction") ?? form.action, { method: "POST", body });
    say(await answer.text(), answer.ok);
    if (answer.ok) form.reset();
  } catch {
    say("the dashboard does not answer. What you typed is still here.", false);
  }
  form.ariaBusy = null;
  refresh();
});

follow();
