// The style and the script of the trace's page. Neither holds anything from the input.

import { Markup } from "./markup.js";

export const STYLE = new Markup(`
:root { color-scheme: light dark; --line: #8884; --quiet: #777; --mark: #f5c54255; --node: #4a90e240; --source: #2a9d6f; }
* { box-sizing: border-box; }
body { margin: 0; height: 100vh; display: grid; grid-template: auto minmax(0, 1fr) / repeat(3, minmax(0, 1fr));
  font: 12px/1.6 ui-monospace, "DejaVu Sans Mono", Menlo, Consolas, monospace; }
header { grid-column: 1 / -1; padding: 8px 12px; border-bottom: 1px solid var(--line); font: 14px system-ui, sans-serif; }
section { overflow: auto; border-right: 1px solid var(--line); scroll-padding-top: 36px; }
header { display: flex; flex-wrap: wrap; gap: 4px 12px; align-items: center; }
h1 { margin: 0; font-size: inherit; }
select, input { max-width: 24em; min-width: 16em; }
[data-function] { content-visibility: auto; contain-intrinsic-height: auto 1900px; }
.searching [data-function] { contain-intrinsic-height: auto 100px; }
.note { display: block; padding-left: 16px; color: var(--quiet); font-style: italic; }
.source { color: var(--source); }
h2 { position: sticky; top: 0; z-index: 1; margin: 0; padding: 6px 12px; background: Canvas; border-bottom: 1px solid var(--line);
  font: 600 13px system-ui, sans-serif; }
.row { padding: 0 12px 0 40px; text-indent: -16px; white-space: pre-wrap; overflow-wrap: anywhere; }
.function { margin-top: 8px; font-weight: bold; }
.function, .block { padding-left: 28px; }
.block, .quiet, #ir .instruction:not([data-choices]) { color: var(--quiet); }
[data-choices] { cursor: pointer; }
[data-choices]:hover { background: var(--line); }
[data-choices].marked { background: var(--mark); }
.details { margin: 4px 0; padding: 8px; background: Canvas; border-radius: 6px; text-indent: 0; }
.details p { margin: 4px 0; }
svg { display: block; max-width: 100%; margin: 8px auto; fill: none; stroke: var(--quiet); }
svg .covered { fill: var(--node); }
svg .input { stroke-dasharray: 3 2; }
svg text { fill: CanvasText; stroke: none; text-anchor: middle; }
`);

export const SCRIPT = new Markup(`
const all = (selector) => [...document.querySelectorAll(selector)];
const [search, chooser, count] = ["input", "select", "output"].map((name) => document.querySelector(name));
const choicesOf = (row) => row.dataset.choices?.split(" ") ?? [];
const everyRow = all(".row");
const rows = new Map();
for (const row of everyRow) {
  if (row.dataset.choices) row.tabIndex = 0;
  for (const choice of choicesOf(row)) rows.get(choice)?.push(row) ?? rows.set(choice, [row]);
}
const linkedTo = (row) => choicesOf(row).flatMap((choice) => rows.get(choice));

let details;
function mark({ target }) {
  const picked = target.closest("[data-choices]");
  if (!picked || target.closest(".details")) return;
  details ??= JSON.parse(document.getElementById("details").textContent);
  for (const old of all(".details")) old.remove();
  for (const row of all(".marked")) row.classList.remove("marked");
  for (const row of new Set(linkedTo(picked))) {
    row.classList.add("marked");
    const told = row.closest("#rules") && details[row.dataset.choices];
    if (told) row.insertAdjacentHTML("beforeend", '<div class="details">' + told + "</div>");
  }
  for (const section of all("section")) {
    if (!section.contains(picked)) section.querySelector(".marked")?.scrollIntoView({ block: "nearest" });
  }
}
addEventListener("click", mark);
addEventListener("keydown", (event) => event.key === "Enter" && mark(event));

// A row stays if it has the text, or shares a choice with one that has. A function's IR stays where it is inlined too.
const texts = everyRow.map((row) => row.textContent.toLowerCase());
function narrow() {
  const wanted = search.value.trim().toLowerCase();
  const isChosen = (row) => chooser.value === "" || row.parentNode.dataset.function === chooser.value;
  const withLinked = (some) => new Set(some.flatMap((row) => [row, ...linkedTo(row)]));
  const chosen = chooser.value === "" ? undefined : withLinked(everyRow.filter(isChosen));
  const found = everyRow.filter((row, index) => (chosen?.has(row) ?? true) && texts[index].includes(wanted));
  const shown = wanted ? withLinked(found) : chosen;
  for (const row of everyRow) {
    const isHidden = shown !== undefined && !shown.has(row);
    if (row.hidden !== isHidden) row.hidden = isHidden;
  }
  for (const group of all("[data-function]")) group.hidden = !group.querySelector(".row:not([hidden])");
  document.body.classList.toggle("searching", wanted !== "");
  count.value = wanted ? found.length + " found" : "";
}
search.addEventListener("input", narrow);
chooser.addEventListener("change", narrow);
`);
