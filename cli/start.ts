#!/usr/bin/env node
// Starts the command line. A plain compile takes less time than loading its modules would, so it runs from one script, with
// the bytecode that its first run on this Node kept.

import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { loadQuick } from "./quick.js";

const [command, ...args] = process.argv.slice(2);
const folder = join(__dirname, "quick");

// A user's own target imports the package, and must meet the same modules here.
if (command !== "compile" || args.some((arg) => /^--(target|patterns|without)/.test(arg))) {
  import(pathToFileURL(join(__dirname, "cli.js")).href);
} else {
  const named = (prefix: RegExp) => args.some((arg) => prefix.test(arg));
  const cpus = named(/(^|=)gfx\d/) ? ["gfx1100"] : named(/(^|=)sm_\d/) ? ["sm_90"] : ["sm_90", "gfx1100"];
  const quick = loadQuick(folder, require, cpus);
  if (!quick.wasKept) process.once("beforeExit", quick.keep);
  quick.run();
}
