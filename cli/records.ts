// `dagsel records`: what a TableGen file evaluates to. Nothing is printed until all of it has been evaluated.

import { Readable } from "node:stream";
import { recordsAsJson, recordsAsText } from "../src/tablegen/print.js";
import { standardOutput } from "./files.js";
import { type IncludeFlags, loadRecords } from "./includes.js";

export function records(file: string, flags: IncludeFlags & { json?: boolean }): void {
  const print = flags.json ? recordsAsJson : recordsAsText;
  Readable.from(print(loadRecords(file, flags))).pipe(standardOutput());
}
