// @ts-check
// Brings a page up to date by touching only what differs, so that focus, selected text, scroll
// positions and opened folds survive.

/**
 * @param {Element} old
 * @param {Element} fresh its children may be moved into old
 */
export function morph(old, fresh) {
  // Whether a fold is open is the reader's choice.
  const ours = (/** @type {string} */ name) => name !== "open" || old.localName !== "details";
  for (const name of old.getAttributeNames().filter(ours)) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (ours(name) && old.getAttribute(name) !== value) old.setAttribute(name, value);
  }

  const wanted = new Set([...fresh.children].map((child) => child.id));
  /** @type {Map<string, Element>} */
  const named = new Map();
  for (const child of [...old.children]) {
    if (child.id && wanted.has(child.id)) named.set(child.id, child);
    else if (child.id) child.remove();
  }

  let cursor = old.firstChild;
  for (const child of [...fresh.childNodes]) {
    const match = idOf(child) ? named.get(idOf(child)) : cursor && !idOf(cursor) ? cursor : undefined;
    if (!match || match.nodeName !== child.nodeName) {
      old.insertBefore(child, cursor);
      continue;
    }
    if (match === cursor) cursor = cursor.nextSibling;
    else old.insertBefore(match, cursor);
    if (match instanceof Element && child instanceof Element) morph(match, child);
    else if (match instanceof Text && child instanceof Text) retype(match, child.data);
  }
  while (cursor) {
    const spare = cursor;
    cursor = cursor.nextSibling;
    spare.remove();
  }
}

/** @param {Node} node */
function idOf(node) {
  return node instanceof Element ? node.id : "";
}

/**
 * Appending, unlike replacing, keeps what is selected in a log that grows.
 * @param {Text} node
 * @param {string} text
 */
function retype(node, text) {
  if (node.data === text) return;
  if (text.startsWith(node.data)) node.appendData(text.slice(node.data.length));
  else node.data = text;
}
