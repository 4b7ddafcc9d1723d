// The theme, the keys and early presses. It runs before the page is drawn, so that the other theme never flashes.
"use strict";

const root = document.documentElement;
root.style.colorScheme = localStorage.theme ?? "";

// The cookie has the token by now, and the address may be seen or copied.
const address = new URL(location);
address.searchParams.delete("token");
history.replaceState(null, "", address);

document.addEventListener("click", ({ target }) => {
  if (target.id !== "theme") return;
  const dark = root.style.colorScheme ? root.style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.style.colorScheme = localStorage.theme = dark ? "light" : "dark";
});

function step(by) {
  const items = [...document.querySelectorAll("[data-item]")];
  const from = document.activeElement.closest("[data-item]") ?? document.querySelector("[data-item][aria-current]");
  items[from ? items.indexOf(from) + by : 0]?.focus();
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (target.matches("input, textarea, select")) {
    // Only a button that sends the words answers to this, so that no verdict is given by habit.
    if (key === "Enter" && (event.ctrlKey || event.metaKey)) target.form?.querySelector("[data-send]")?.click();
    if (key === "Escape") (target.closest("[data-item]") ?? document.getElementById("main")).focus();
    return;
  }
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector(":popover-open")) return;
  const control = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (key === "j" || key === "k") step(key === "j" ? 1 : -1);
  else if (control?.matches("input, textarea")) control.focus();
  else if (control) control.click();
  else return;
  event.preventDefault();
});

// On a slow line a button can be pressed before forms.js has come. The browser would then post the form by itself,
// without asking about a one-way door. So the first such press waits for the script.
let earlyPress = null;

function holdEarlyPress(event) {
  if (event.target.getAttribute("method") !== "post") return;
  event.preventDefault();
  event.stopImmediatePropagation();
  earlyPress ??= event;
}

document.addEventListener("submit", holdEarlyPress);
document.addEventListener("DOMContentLoaded", () => {
  document.removeEventListener("submit", holdEarlyPress);
  earlyPress?.target.requestSubmit(earlyPress.submitter);
});
