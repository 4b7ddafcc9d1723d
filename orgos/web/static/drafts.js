// Keeps what is typed in a form under that form's id, so that it is there again after Back or a reload.
// The browser's own way goes by a field's position, and would put a note under another decision.

const FIELDS = "form[method=post][id] :is(textarea, input:not([type]))";

const draftKey = (field) => `draft ${field.form.getAttribute("id")} ${field.name}`;
const isEdited = (field) => field.value !== field.defaultValue;

export const hasTyping = (node) => [...node.querySelectorAll(FIELDS)].some((field) => field.value && isEdited(field));

export function restoreDrafts() {
  for (const field of document.querySelectorAll(FIELDS)) {
    const draft = sessionStorage.getItem(draftKey(field));
    if (draft === null || isEdited(field)) continue;
    field.value = draft;
  }
}

export function clear(form) {
  for (const field of form.querySelectorAll(FIELDS)) sessionStorage.removeItem(draftKey(field));
  HTMLFormElement.prototype.reset.call(form); // a field may be named "reset"
}

document.addEventListener("input", ({ target: field }) => {
  if (!field.matches(FIELDS)) return;
  if (isEdited(field)) sessionStorage.setItem(draftKey(field), field.value);
  else sessionStorage.removeItem(draftKey(field));
});

restoreDrafts();
