// Makes the page like a fresh copy of it, in place. What the reader has typed, opened or is pointing at stays.

import { hasTyping } from "./drafts.js";

// A button that would do something else is another button. Not `node.id`, which in a form is its field of that name.
function key(node) {
  if (node.nodeType !== Node.ELEMENT_NODE) return node.nodeName;
  const naming = node.matches("button") ? ["id", "formaction", "name", "value"] : ["id", "name"];
  return [node.nodeName, ...naming.map((name) => node.getAttribute(name))].join(" ");
}

// Nothing in `steadied`, if it is given, changes its place. A field's value is no attribute, so it is never touched.
export function morph(old, fresh, steadied) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) {
    old.nodeValue = fresh.nodeValue;
    return;
  }
  copyAttributes(old, fresh);
  const before = [...old.childNodes];
  const spare = [...before];
  let children = [...fresh.childNodes].map((child) => {
    const at = spare.findIndex((node) => key(node) === key(child));
    if (at < 0) return child;
    const [kept] = spare.splice(at, 1);
    morph(kept, child, steadied);
    return kept;
  });
  for (const node of spare) {
    if (holdsItsPlace(node, old === steadied)) children.splice(before.indexOf(node), 0, node);
    else node.remove();
  }
  if (old === steadied) {
    const staying = before.filter((node) => children.includes(node));
    children = [...staying, ...children.filter((node) => !staying.includes(node))];
  }
  children.forEach((child, at) => {
    if (old.childNodes[at] !== child) old.insertBefore(child, old.childNodes[at] ?? null);
  });
}

function copyAttributes(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
}

// Marks a node that the fresh page lacks, if it has to stay.
function holdsItsPlace(node, isSteadied) {
  if (node.nodeType !== Node.ELEMENT_NODE) return false;
  if (hasTyping(node)) {
    node.classList.add("gone");
    return true;
  }
  if (!isSteadied || !node.matches("[data-item]")) return false;
  node.classList.remove("gone");
  node.classList.add("settled");
  return true;
}
