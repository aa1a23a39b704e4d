// Opens a page in headless Chromium.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { inScratchFolder, runPeer } from "./peers.js";

const FLAGS = [
  "--headless",
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--window-size=1300,700",
  "--virtual-time-budget=60000",
  // Chromium won't start as root with its sandbox.
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

/** Runs the body of an async function after the page's own scripts, and gives what it returns. */
export function evaluateInPage(html: string, body: string): unknown {
  const report = `<script>(async () => { ${body} })().catch((error) => ({ error: String(error.stack) }))
    .then((value) => document.documentElement.dataset.result = encodeURIComponent(JSON.stringify(value)))</script>`;
  const dom = inScratchFolder((folder) => {
    const page = join(folder, "page.html");
    writeFileSync(page, html + report);
    return runPeer("chromium", [...FLAGS, `--user-data-dir=${folder}/profile`, "--dump-dom", pathToFileURL(page).href]);
  });
  return JSON.parse(decodeURIComponent(/data-result="([^"]*)"/.exec(dom)[1]));
}
