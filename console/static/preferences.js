// @ts-check
// What a browser remembers for itself: the theme, and whether to notify.

/** @type {Record<string, string>} */
const themes = { system: "System", light: "Focus light", dark: "Dark" };
const root = document.documentElement;

export function nextTheme() {
  const names = Object.keys(themes);
  root.dataset.theme = names[(names.indexOf(root.dataset.theme ?? "") + 1) % names.length];
  localStorage.setItem("theme", root.dataset.theme);
  label();
}

function notifying() {
  if (!("Notification" in window) || Notification.permission === "denied") return "Blocked";
  return Notification.permission === "granted" && localStorage.getItem("notify") === "on" ? "On" : "Off";
}

export async function toggleNotifications() {
  const wanted = notifying() === "Off" && (await Notification.requestPermission()) === "granted";
  localStorage.setItem("notify", wanted ? "on" : "off");
  label();
}

function label() {
  const theme = themes[root.dataset.theme ?? ""];
  document.querySelector("#theme .value")?.replaceChildren(theme ?? themes.system);
  document.querySelector("#notify .value")?.replaceChildren(notifying());
}

/** @type {Set<string> | undefined} what was waiting already; nothing is news on the first page */
let known;

/** @param {(url: string) => unknown} open */
function announce(open) {
  const list = document.getElementById("waiting");
  if (!list) return;
  const rows = [...list.querySelectorAll("a")];
  const news = rows.filter((row) => known && !known.has(row.dataset.tag ?? ""));
  known = new Set([...(known ?? []), ...rows.map((row) => row.dataset.tag ?? "")]);
  if (notifying() !== "On") return;
  for (const { dataset, title, textContent, href } of news.slice(0, 5)) {
    // With one tag, several tabs raise one notification.
    new Notification(title, { body: textContent ?? "", tag: dataset.tag }).onclick = () => {
      focus();
      open(href);
    };
  }
}

/** @param {(url: string) => unknown} open */
export function keepPreferences(open) {
  document.addEventListener("shown", () => {
    label();
    announce(open);
  });
}
