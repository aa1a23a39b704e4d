import { expect, test } from "vitest";
import { recordsAsJson } from "../../src/tablegen/print.js";
import { needs, runPeer } from "../peers.js";
import { evaluate } from "./evaluating.js";
import { PRELUDE, PROGRAMS, VALUES } from "./examples.js";

/** Long integers become strings, so that parsing keeps them exact. How anonymous records are numbered is free. */
function comparable(json: string) {
  const dump = JSON.parse(json.replace(/(?<=[:[,])-?\d{16,}(?=[,\]}])/g, '"$&"').replaceAll("<stdin>", "main.td"));
  return Object.entries(dump).filter(([name]) => name !== "!instanceof" && !name.startsWith("anonymous_"));
}

const allValues = VALUES.map(([type, expression], index) => `def T${index} { ${type} result = ${expression}; }`);

test.for([["every operator", [PRELUDE, ...allValues].join("\n")], ...PROGRAMS])(
  "llvm-tblgen agrees: %s",
  ([, text], context) => {
    needs(context, "llvm-tblgen-22");
    const ours = [...recordsAsJson(evaluate(text))].join("");
    expect(comparable(ours)).toEqual(comparable(runPeer("llvm-tblgen-22", ["--dump-json"], text)));
  },
);
