// Taking a card to another column, by pointer or by keyboard. Either opens the move's form, which says whom it tells.

const DRAG_PIXELS = 6;
let drag = null;

function openMove(card, column) {
  const address = new URL(card.querySelector(".mover").href);
  if (column) address.searchParams.set("column", column.getAttribute("aria-label"));
  location.assign(address);
}

function columnAt({ clientX, clientY }) {
  const column = document.elementFromPoint(clientX, clientY)?.closest(".column");
  return column?.contains(drag.card) ? null : column;
}

function mark(target) {
  for (const column of document.querySelectorAll(".column")) column.classList.toggle("target", column === target);
}

function endDrag() {
  drag?.card.classList.remove("dragged");
  drag?.card.style.removeProperty("translate");
  drag = null;
  mark(null);
}

document.addEventListener("pointerdown", (event) => {
  const card = event.target.closest(".card");
  // A finger scrolls the board, and has each card's Move link.
  if (card && event.button === 0 && event.pointerType !== "touch") drag = { card, x: event.clientX, y: event.clientY };
});

document.addEventListener("pointermove", (event) => {
  if (!drag) return;
  const across = event.clientX - drag.x;
  const down = event.clientY - drag.y;
  drag.hasBegun ||= Math.hypot(across, down) > DRAG_PIXELS;
  if (!drag.hasBegun) return;
  drag.card.classList.add("dragged");
  drag.card.style.translate = `${across}px ${down}px`;
  mark(columnAt(event));
});

document.addEventListener("pointerup", (event) => {
  const column = drag?.hasBegun && columnAt(event);
  if (column) openMove(drag.card, column);
  endDrag();
});

document.addEventListener("pointercancel", endDrag);

// The browser would drag the card's link instead.
document.addEventListener("dragstart", (event) => {
  if (drag) event.preventDefault();
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") endDrag();
  const card = event.target.closest(".card");
  if (!card || event.ctrlKey || event.metaKey || event.altKey) return;
  const column = card.closest(".column");
  const neighbour = { ArrowLeft: column.previousElementSibling, ArrowRight: column.nextElementSibling }[event.key];
  if (event.key === "m") openMove(card);
  else if (event.shiftKey && neighbour) openMove(card, neighbour);
});

const adding = document.getElementById("adding");
adding.querySelector("summary").addEventListener("click", () => {
  // The field can take the focus only once the click has opened its form.
  requestAnimationFrame(() => adding.open && adding.querySelector("[name=title]").focus());
});

(document.querySelector("#moving :checked[type=radio]") ?? document.querySelector("#moving [type=radio]"))?.focus();
