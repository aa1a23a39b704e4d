// The style and the script of the trace's page. Neither holds anything from the input.

import { Markup } from "./markup.js";

export const STYLE = new Markup(`
:root { color-scheme: light dark; --line: #8884; --quiet: #777; --mark: #f5c54255; --node: #4a90e240; }
* { box-sizing: border-box; }
body { margin: 0; height: 100vh; display: grid; grid-template: auto minmax(0, 1fr) / repeat(3, minmax(0, 1fr));
  font: 12px/1.6 ui-monospace, "DejaVu Sans Mono", Menlo, Consolas, monospace; }
header { grid-column: 1 / -1; padding: 8px 12px; border-bottom: 1px solid var(--line); font: 14px system-ui, sans-serif; }
section { overflow: auto; border-right: 1px solid var(--line); scroll-padding-top: 36px; }
h1 { display: inline; margin-right: 1em; font-size: inherit; }
h2 { position: sticky; top: 0; margin: 0; padding: 6px 12px; background: Canvas; border-bottom: 1px solid var(--line);
  font: 600 13px system-ui, sans-serif; }
.row { padding: 0 12px 0 40px; text-indent: -16px; white-space: pre-wrap; overflow-wrap: anywhere; }
.function { margin-top: 8px; font-weight: bold; }
.function, .block { padding-left: 28px; }
.block, .quiet, #ir .instruction:not([data-choices]) { color: var(--quiet); }
[data-choices] { cursor: pointer; }
[data-choices]:hover { background: var(--line); }
[data-choices].marked { background: var(--mark); }
.details { display: none; margin: 4px 0; padding: 8px; background: Canvas; border-radius: 6px; text-indent: 0; }
.marked > .details { display: block; }
.details p { margin: 4px 0; }
svg { display: block; max-width: 100%; margin: 8px auto; fill: none; stroke: var(--quiet); }
svg .covered { fill: var(--node); }
svg .input { stroke-dasharray: 3 2; }
svg text { fill: CanvasText; stroke: none; text-anchor: middle; }
`);

export const SCRIPT = new Markup(`
const choicesOf = (row) => row.dataset.choices.split(" ");
const rows = new Map();
for (const row of document.querySelectorAll("[data-choices]")) {
  row.tabIndex = 0;
  for (const choice of choicesOf(row)) rows.get(choice)?.push(row) ?? rows.set(choice, [row]);
}
function mark({ target }) {
  const picked = target.closest("[data-choices]");
  if (!picked) return;
  for (const row of document.querySelectorAll(".marked")) row.classList.remove("marked");
  for (const choice of choicesOf(picked)) for (const row of rows.get(choice)) row.classList.add("marked");
  for (const section of document.querySelectorAll("section")) {
    if (!section.contains(picked)) section.querySelector(".marked")?.scrollIntoView({ block: "nearest" });
  }
}
addEventListener("click", mark);
addEventListener("keydown", (event) => event.key === "Enter" && mark(event));
`);
