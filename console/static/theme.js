// @ts-check
// Runs before the first paint, so that a page never flashes in the wrong theme.
document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "system";
