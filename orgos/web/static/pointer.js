// Sees to it that a click lands on what it was aimed at, though the page changes by itself.

let point = null;
let steadied = null;
let slidIn = null;

const buttonAtPointer = () => point && document.elementFromPoint(point.x, point.y)?.closest("form[method=post] button");

// The list with `data-steady` that the pointer is in, or that a finger touched last.
export const steadiedList = () => steadied;

// Makes a change, and notes a button of another form that it has put under the pointer.
export function watchingPointer(change) {
  const aimedAt = buttonAtPointer()?.form;
  change();
  const found = buttonAtPointer();
  if (aimedAt && found && found.form !== aimedAt) slidIn = found;
}

// True once for such a button, so that a second, deliberate click works.
export function hasSlidIn(button) {
  const has = button === slidIn;
  slidIn = null;
  return has;
}

function track(event) {
  point = event.pointerType === "touch" ? null : { x: event.clientX, y: event.clientY };
  if (slidIn && !slidIn.contains(event.target)) slidIn = null;
  const left = steadied;
  steadied = event.target.closest?.("[data-steady]") ?? null;
  if (left && left !== steadied) document.dispatchEvent(new Event("unsteadied"));
}

document.addEventListener("pointermove", track);
document.addEventListener("pointerdown", track);
