// @ts-check
// Signs requests, and keeps the page equal to what the server would render for its URL.

import { morph } from "./morph.js";

// Storage belongs to one port. A cookie would also go to every other port of this host.
const address = new URL(location.href);
const offered = address.searchParams.get("key");
if (offered) {
  if (document.getElementById("side")) localStorage.setItem("key", offered);
  address.searchParams.delete("key");
  history.replaceState(null, "", address);
}

/** @param {Record<string, string>} more */
export function signed(more = {}) {
  return { ...more, Authorization: `Bearer ${localStorage.getItem("key") ?? ""}` };
}

let watch = new AbortController();

/** Shows the page at the current URL, and goes on following it. It resolves once that is shown. */
export function refresh() {
  watch.abort();
  watch = new AbortController();
  return new Promise((shown) => follow(watch.signal, () => shown(undefined)));
}

/**
 * @param {string} url
 * @param {boolean} [replace] leave no step in the history
 */
export function visit(url, replace = false) {
  if (replace) history.replaceState(null, "", url);
  else if (new URL(url, location.href).href !== location.href) history.pushState(null, "", url);
  return refresh();
}

/**
 * A visible tab holds a request open until its page differs. A hidden one only asks now and then,
 * because a browser allows six connections to a server for all its tabs.
 * @param {AbortSignal} signal
 * @param {() => void} shown
 */
async function follow(signal, shown) {
  let version = "";
  while (!signal.aborted) {
    let rest = document.hidden ? 15_000 : 0;
    try {
      const headers = signed({ "If-None-Match": version, ...(document.hidden ? {} : { Prefer: "wait=25" }) });
      const reply = await fetch(location.href, { headers, signal, cache: "no-store" });
      const html = await reply.text();
      if (signal.aborted) break;
      if (reply.status !== 304) show(html);
      version = reply.headers.get("ETag") ?? "";
      if (!version) rest ||= 5000;
      document.documentElement.dataset.link = "live";
    } catch {
      if (signal.aborted) break;
      document.documentElement.dataset.link = "lost";
      rest ||= 2000;
    }
    shown();
    if (rest) await new Promise((wake) => setTimeout(wake, rest));
  }
  shown();
}

/** @param {string} html */
function show(html) {
  const fresh = new DOMParser().parseFromString(html, "text/html");
  const [app, freshApp] = [document.getElementById("app"), fresh.getElementById("app")];
  if (!app || !freshApp) throw new Error("the reply is not a page");
  const focused = document.activeElement?.id;
  const pane = document.querySelector("[data-follow]");
  const freshPane = pane && fresh.getElementById(pane.id);
  held = pane && freshPane && followed === pane && isBeingRead(pane) ? pane : null;
  if (held) freshPane?.replaceWith(held.cloneNode(true));
  document.title = fresh.title;
  morph(app, freshApp);
  // A row that changes its section is a new element.
  if (focused && document.activeElement === document.body) document.getElementById(focused)?.focus({ preventScroll: true });
  followed = document.querySelector("[data-follow]");
  if (followed && !held) followed.scrollTop = followed.scrollHeight;
  document.dispatchEvent(new Event("shown"));
}

/** @type {Element | null} the pane that shows the end of some output */
let followed = null;
/** @type {Element | null} the same, while it stands still for someone who reads it */
let held = null;

/** @param {Element} pane */
function isBeingRead(pane) {
  const selection = getSelection();
  const selected = selection && !selection.isCollapsed && pane.contains(selection.anchorNode);
  return selected || pane.scrollHeight - pane.scrollTop - pane.clientHeight > 40;
}

function catchUp() {
  if (!held || isBeingRead(held)) return;
  held = null;
  refresh();
}

document.addEventListener("scroll", catchUp, true);
document.addEventListener("selectionchange", catchUp);
addEventListener("popstate", refresh);
addEventListener("storage", (event) => event.key === "key" && refresh());
document.addEventListener("visibilitychange", refresh);
