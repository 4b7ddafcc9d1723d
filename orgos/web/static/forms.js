// Sends the page's forms, each once, and shows the answer.

import { clear } from "./drafts.js";
import { refresh } from "./live.js";
import { hasSlidIn } from "./pointer.js";

const SHOWN_MILLISECONDS = 8000;
const sending = new WeakSet();
// A form keeps its key until the server has answered, so that sending it again after a lost answer does nothing twice.
const onceKeys = new WeakMap();

export function say(words, ok) {
  const line = document.createElement("p");
  line.className = `notice ${ok ? "green" : "red"}`;
  line.textContent = ok ? words : `Not done: ${words}`;
  line.onclick = () => line.remove();
  document.getElementById("said").replaceChildren(line);
  if (ok) setTimeout(() => line.remove(), SHOWN_MILLISECONDS);
}

async function post(form, submitter, body) {
  if (!onceKeys.has(form)) onceKeys.set(form, crypto.randomUUID());
  body.set("once", onceKeys.get(form));
  const address = submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  const answer = await fetch(address, { method: "POST", body });
  const words = await answer.text();
  onceKeys.delete(form);
  say(words, answer.ok);
  if (!answer.ok) return;
  // Such a button does not send the words beside it.
  if (!submitter?.hasAttribute("data-keeps-typing")) clear(form);
  if (answer.headers.has("Location")) {
    sessionStorage.said = words;
    location.assign(answer.headers.get("Location"));
  }
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("form[method=post] button");
  const isByKeyboard = event.detail === 0;
  if (!button || isByKeyboard) return;
  // The second half of a double click would land on whatever the first has put there.
  if (event.detail > 1) event.preventDefault();
  else if (hasSlidIn(button)) {
    event.preventDefault();
    say("the page moved under the pointer. Look at what is there now, and click again.", false);
  }
});

document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (form.getAttribute("method") !== "post") return;
  event.preventDefault();
  if (sending.has(form)) return;
  // Before the question, so that what is sent is what was asked about.
  const body = new URLSearchParams(new FormData(form, submitter));
  if (submitter?.dataset.confirm && !confirm(submitter.dataset.confirm)) return;
  sending.add(form);
  form.ariaBusy = "true";
  try {
    await post(form, submitter, body);
  } catch {
    say("the dashboard does not answer. What you typed is still here.", false);
  }
  await refresh();
  sending.delete(form);
  form.ariaBusy = null;
});

if (sessionStorage.said) say(sessionStorage.said, true);
sessionStorage.removeItem("said");
