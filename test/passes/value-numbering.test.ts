// The table of values may forget one, so its hash decides what code comes out.

import { expect, test } from "vitest";
import { ValueTable } from "../../ir/passes/value-numbering.js";
import { parseModule } from "../../src/ir.js";
import { repeat } from "../ir/samples.js";

test("what a full table forgets doesn't depend on where a global stands in its file", () => {
  const forgotten = (gap: string) => {
    const globals = repeat(100, (i) => `@g${i} = global i8 0${gap}`);
    const casts = repeat(100, (i) => `ptrtoint ptr @g${i} to i64`);
    const [block] = parseModule(`${globals}\ndefine void @f() {\n${casts}\nret void\n}`).functions[0].blocks;
    const table = new ValueTable(8, undefined);
    for (const node of block.nodes) if (!table.find(node, block)) table.keep(node);
    return block.nodes.filter((node) => !table.find(node, block)).map(({ id }) => id);
  };
  expect(forgotten("").length).toBeGreaterThan(0);
  expect(forgotten(" ; a comment")).toEqual(forgotten(""));
});
