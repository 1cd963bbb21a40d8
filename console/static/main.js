// @ts-check
// Clicks, forms and keys. What a button may do is for the server to say.

import { refresh, signed, visit } from "./live.js";
import { keepPreferences, nextTheme, toggleNotifications } from "./preferences.js";

/** @param {string} selector */
const one = (selector) => /** @type {HTMLElement | null} */ (document.querySelector(selector));
const dialog = (/** @type {string} */ id) => /** @type {HTMLDialogElement} */ (document.getElementById(id));
const rows = () => /** @type {HTMLAnchorElement[]} */ ([...document.querySelectorAll("a.row-link, a.trial")]);

let noticeTimer = 0;
/** @type {(() => unknown) | undefined} */
let undo;

/**
 * @param {string} text
 * @param {{failed?: boolean, takeBack?: () => unknown}} [how]
 */
function notice(text, { failed = false, takeBack } = {}) {
  one("#notice-text")?.replaceChildren(text);
  one("#notice")?.classList.toggle("failed", failed);
  one("#undo")?.toggleAttribute("hidden", !takeBack);
  undo = takeBack;
  clearTimeout(noticeTimer);
  if (text) noticeTimer = setTimeout(() => notice(""), failed ? 20_000 : 10_000);
}

/**
 * Runs an action, says how it went, and reports whether it was done.
 * @param {string} url
 * @param {() => unknown} [takeBack]
 */
async function post(url, takeBack) {
  const slow = setTimeout(() => notice("Working on it…"), 400);
  try {
    const reply = await fetch(url, { method: "POST", headers: signed(), referrerPolicy: "same-origin" });
    notice((await reply.text()).trim(), reply.ok ? { takeBack } : { failed: true });
    return reply.ok;
  } catch {
    notice("The Console does not answer. Is nightshift console still running?", { failed: true });
    return false;
  } finally {
    clearTimeout(slow);
  }
}

/** @param {HTMLElement} button */
function confirmed(button) {
  const box = dialog("confirm");
  one("#confirm-text")?.replaceChildren(button.dataset.confirm ?? "");
  one("#confirm-yes")?.replaceChildren(button.textContent?.trim() ?? "");
  box.returnValue = "";
  box.showModal();
  return new Promise((answer) => box.addEventListener("close", () => answer(box.returnValue === "yes"), { once: true }));
}

/** @param {HTMLElement} button */
async function act(button) {
  // A live update may give the button another meaning while the question is open.
  const { post: url = "", undo: undoUrl, confirm: question } = button.dataset;
  if (question && !(await confirmed(button))) return;
  const [here, all, row] = [location.href, rows(), selected()];
  const leaves = row?.parentElement?.contains(button);
  const next = row && (all[all.indexOf(row) + 1] ?? all[all.indexOf(row) - 1]);
  const takeBack = undoUrl ? async () => (await post(undoUrl)) && visit(here, true) : undefined;
  if (!(await post(url, takeBack))) return;
  if (!leaves || location.href !== here) await refresh();
  else if (next) await select(next);
  else await closeDetails();
}

/** The URL, not the page, says which row is selected: keys may come faster than pages. */
function selected() {
  return rows().find((row) => row.href === location.href);
}

/** @param {HTMLAnchorElement | undefined} row */
function select(row) {
  if (!row) return undefined;
  row.focus();
  row.scrollIntoView({ block: "nearest" });
  return visit(row.href, true);
}

/** @param {number} by */
function step(by) {
  const [all, row] = [rows(), selected()];
  select(row ? all[all.indexOf(row) + by] : all[0]);
}

async function closeDetails() {
  const [close, row] = [one("#close"), selected()];
  if (!(close instanceof HTMLAnchorElement)) return;
  await visit(close.href);
  row?.focus();
}

/** @param {HTMLAnchorElement} link */
async function open(link) {
  const { id, href } = link;
  await visit(href);
  // If the link has gone from view, as a row does on a phone, the keyboard starts from what replaced it.
  if (!document.getElementById(id)?.checkVisibility()) (one("#details") ?? one("#main"))?.focus({ preventScroll: true });
}

document.addEventListener("click", (event) => {
  const target = event.target instanceof Element ? event.target.closest("a, button") : null;
  if (target instanceof HTMLAnchorElement) {
    if (target.origin !== location.origin || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    if (target.hash) one(target.hash)?.focus();
    else if (target.id === "close") closeDetails();
    else open(target);
  } else if (target instanceof HTMLButtonElement) {
    const { post: url, copy } = target.dataset;
    if (url) act(target);
    if (copy) {
      navigator.clipboard.writeText(copy).then(
        () => notice(`Copied: ${copy}`),
        () => notice(`The browser would not copy: ${copy}`, { failed: true }),
      );
    }
    buttons[target.id]?.();
  }
});

/** @type {Record<string, () => unknown>} */
const buttons = { theme: nextTheme, notify: toggleNotifications, help: () => dialog("keys").showModal(), undo: () => undo?.() };

document.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLSelectElement) || !target.form) return;
  const chosen = [...target.form.querySelectorAll("select")].filter((field) => field.value);
  visit(`${location.pathname}?${new URLSearchParams(chosen.map((field) => [field.name, field.value]))}`);
});

/** @param {string} selector */
const pressInRow = (selector) => {
  const button = selected()?.parentElement?.querySelector(selector);
  if (button instanceof HTMLElement) button.click();
};

/** @type {Record<string, () => unknown>} */
const keys = {
  j: () => step(1),
  k: () => step(-1),
  d: () => pressInRow("[data-undo]"),
  c: () => pressInRow("[data-copy]"),
  o: () => one("#details")?.focus(),
  u: buttons.undo,
  t: nextTheme,
  Escape: closeDetails,
  "?": buttons.help,
};

document.addEventListener("keydown", (event) => {
  const { target } = event;
  if (event.metaKey || event.ctrlKey || event.altKey || target instanceof HTMLSelectElement || one("dialog[open]")) return;
  const inList = target instanceof Element && target.matches("a.row-link");
  const key = (inList && { ArrowDown: "j", ArrowUp: "k" }[event.key]) || event.key;
  const link = one(`[data-key="${CSS.escape(key)}"]`);
  if (!link && !keys[key]) return;
  event.preventDefault();
  if (link) link.click();
  else if (!event.repeat || key !== "d") keys[key]();
});

// On a phone the links scroll sideways, and the current one may be out of sight.
let lastPath = "";
document.addEventListener("shown", () => {
  if (lastPath === location.pathname || !one("#side")) return;
  lastPath = location.pathname;
  for (const link of document.querySelectorAll("[aria-current=page]")) {
    const [strip, box] = [link.parentElement, link.getBoundingClientRect()];
    strip?.scrollBy({ left: box.left + box.width / 2 - innerWidth / 2 });
  }
});

keepPreferences(visit);
refresh();
