// The forms in which a trace is written out.

import { fail } from "../../ir/support/diagnostics.js";
import type { Trace } from "./format.js";
import { traceAsHtml } from "./html.js";
import { traceAsText } from "./text.js";

const FORMATS = {
  text: (trace: Trace) => traceAsText(trace, true),
  json: (trace: Trace) => `${JSON.stringify(trace, undefined, 2)}\n`,
  html: traceAsHtml,
};

export function formatTrace(trace: Trace, format: "text" | "json" | "html" = "text"): string {
  if (trace?.version !== 1) fail("this is not a trace of version 1");
  if (!Object.hasOwn(FORMATS, format)) fail(`a trace's format is one of ${Object.keys(FORMATS).join(", ")}`);
  return FORMATS[format](trace);
}
