// The .td files alone decide what is selected.

import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tableFromRecords } from "../../src/automaton/from-records.js";
import { Table } from "../../src/automaton/table.js";
import { compile } from "../../src/index.js";
import { evaluateTableGen } from "../../src/tablegen/evaluate.js";
import { hooks } from "../../targets/nvptx/hooks.js";
import { nvptx } from "../../targets/nvptx/index.js";
import { nvptxOver } from "../../targets/nvptx/target.js";
import { inScratchFolder } from "../peers.js";

const read = (path: string) => (existsSync(path) ? readFileSync(path, "utf8") : undefined);

test("editing a copy of a pattern changes the PTX", () => {
  const edited = inScratchFolder((folder) => {
    cpSync("patterns", folder, { recursive: true });
    const path = join(folder, "nvptx/Integers.td");
    writeFileSync(
      path,
      read(path).replace('"mad.lo.s", mul_add', '"mad.lo.s", null_frag').replace('"add.s"', '"add.u"'),
    );
    const records = evaluateTableGen(join(folder, "nvptx/NVPTX.td"), { read, includeFolders: [folder] });
    return nvptxOver({ table: new Table(tableFromRecords(records, hooks)), hooks });
  });
  const text = "define i32 @f(i32 %a, i32 %b) {\n%m = mul i32 %a, %b\n%r = add i32 %m, 9\nret i32 %r\n}";
  const arithmetic = (target) => compile(text, target()).assembly.match(/\b(?:mad|mul|add)\.[\w.]+/g);
  expect(arithmetic(nvptx)).toEqual(["mad.lo.s32"]);
  expect(arithmetic(edited)).toEqual(["mul.lo.s32", "add.u32"]);
});
