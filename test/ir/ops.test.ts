import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { OP_COUNT, OP_NAMES, OPS, Op } from "../../ir/core/ops.js";

test("each op has a row and a name of its own, and none but Const is falsy", () => {
  expect(Object.values(Op).filter((each) => typeof each === "number")).toEqual(OPS);
  expect(new Set(OP_NAMES).size).toBe(OP_COUNT);
  expect(Op.Const).toBe(0);
});

const OPERATOR = "(?:[<>]=?|[-+^]=?)";
const BY_ORDER = new RegExp(
  [
    String.raw` ${OPERATOR} \(?Op\.\w`,
    String.raw`\bOp\.\w+ ${OPERATOR} `,
    String.raw`\.op ${OPERATOR} [\w.]*(?:\bop|Op)\b`,
    String.raw`\.op [-+^] \d`,
    String.raw`\b(?:fill|slice|subarray|range)\([^()]*\bOp\.\w+, Op\.`,
    String.raw`\bfill\([^(),]*, Op\.`,
  ].join("|"),
);

test.each(["op >= Op.Br", "Op.Load < op", "op + (Op.URem - x)", "a.op < b.op", "node.op + 2", "set.fill(1, Op.Phi)"])(
  "%s counts as a use of the order",
  (text) => expect(text).toMatch(BY_ORDER),
);

test("nothing depends on the order of the ops", () => {
  const uses = ["ir", "src", "targets", "run", "cli", "scripts", "bench", "test"]
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)))
    .filter((path) => path.endsWith(".ts") && !/\.generated\.ts$|\bops\.test\.ts$/.test(path))
    .flatMap((path) =>
      readFileSync(path, "utf8")
        .split("\n")
        .flatMap((line, index) => (BY_ORDER.test(line) ? `${path}:${index + 1}: ${line.trim()}` : [])),
    );
  expect(uses).toEqual([]);
});
