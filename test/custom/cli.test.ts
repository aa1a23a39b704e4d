// `dagsel rules` on LLVM's own vocabulary, and its pictures of an automaton.

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { lacks } from "../peers.js";

const INCLUDE = "/usr/lib/llvm-22/include";

const rules = (args: string, input = "") =>
  spawnSync(process.execPath, ["dist/start.cjs", "rules", ...args.split(" ")], {
    input,
    encoding: "utf8",
    maxBuffer: 1 << 28,
  });

test("a target that is written against LLVM's Target.td is typed and checked, and its C++ is listed", (context) => {
  if (!existsSync(INCLUDE)) lacks(context, "llvm-22-dev");
  const { status, stdout } = rules(`test/custom/Small.td -I ${INCLUDE} --check --json`);
  const result = JSON.parse(stdout);
  expect(result.rules.map(({ name }) => name).sort()).toEqual([
    "ADD",
    "ADD",
    "ADDI",
    "ADDI",
    "LOAD",
    "MAD",
    "MAD",
    "SLOW_ADD",
  ]);
  expect(result.hooks).toEqual(
    expect.arrayContaining([
      { kind: "feature", record: "HasMad", code: "Subtarget->hasMad()" },
      { kind: "node test", record: "tiny", code: "return isInt<8>(Imm);" },
      { kind: "complex pattern", record: "address", code: "selectAddress" },
      expect.objectContaining({ kind: "transform", record: "halved" }),
    ]),
  );
  expect(result.findings).toMatchObject([
    { kind: "dead", message: expect.stringMatching(/^SLOW_ADD/), location: { line: 28 } },
  ]);
  expect(status).toBe(1);
});

const TWO_RULES = `include "Target.td"
def R : RegisterClass<[i1, i32], 32>;
def "a \\"b\\" \\\\N &lt;" : Pat<(add i32:$a, 0), (COPY $a)>;
def LESS : Pat<(sub Below<i32, 4>:$n, i32:$a), (COPY $a)>;`;

test("the automaton is printed as text", () => {
  const lines = rules("- --automaton text", TWO_RULES)
    .stdout.replace(/\d+: | -> \d+/g, "")
    .split(/\n\s*/);
  expect(lines.slice(0, 3)).toEqual(["the operation of root?", "add", "sub"]);
  expect(lines).toEqual(expect.arrayContaining(["operand 1 is 0?", "operand 0 passes isBelow(4)?", "choose LESS"]));
});

test("and for Graphviz, where names stay text and every edge has its node", () => {
  expect(rules("- --automaton dot", TWO_RULES).stdout).toContain(String.raw`label="choose a \"b\" \\N &amp;lt;"`);
  const graph = rules("--cpu gfx900 --automaton dot").stdout;
  const nodes = new Set(graph.match(/(?<=^ {2})\d+(?= \[)/gm));
  expect(graph.match(/(?<=-> )\d+/g).filter((to) => !nodes.has(to))).toEqual([]);
  expect(graph).not.toContain("undefined");
});
