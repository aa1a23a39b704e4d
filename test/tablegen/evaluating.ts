// Short ways to evaluate text in tests.

import { DagselError } from "../../ir/support/diagnostics.js";
import { evaluateTableGen } from "../../src/tablegen/evaluate.js";
import { recordsAsText } from "../../src/tablegen/print.js";

export function evaluate(text: string, files: Record<string, string> = {}, options = {}) {
  return evaluateTableGen("main.td", { read: (path) => (path === "main.td" ? text : files[path]), ...options });
}

/** Each record on a line of its own: `Name: field=value field=value`. */
export function summary(...input: Parameters<typeof evaluate>): string[] {
  return [...recordsAsText(evaluate(...input))].slice(1).map((record) => {
    const fields = Array.from(
      record.matchAll(/^ {2}(?:field )?\S+ (\w+) = (.*?);$/gms),
      ([, name, value]) => ` ${name}=${value}`,
    );
    return `${record.split(" ")[1]}:${fields.join("")}`;
  });
}

export function faultOf(...input: Parameters<typeof evaluate>) {
  try {
    evaluate(...input);
  } catch (error) {
    if (error instanceof DagselError) return error.diagnostics[0];
    throw error;
  }
  throw new Error("the text was accepted");
}
