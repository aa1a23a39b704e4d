import { expect, test } from "vitest";
import { Counters } from "../../run/amdgpu/checks/counters.js";
import { scalarInstruction } from "../../run/amdgpu/instructions/scalar.js";
import { ON_WORDS, scalarWordInstruction } from "../../run/amdgpu/instructions/scalar-words.js";
import { EXEC, SCC, Site } from "../../run/amdgpu/site.js";
import { Block, Wave } from "../../run/amdgpu/wave.js";
import { isaOf } from "../../targets/amdgpu/isa/isa.js";
import { parseInstruction } from "../amdgpu/parse.js";

const CORNERS = [0, 1, -1, 2, 31, 33, 0x7fffffff, -0x80000000, 0x12345678, -0x1234567];
const isa = isaOf("gfx1030");

test.each([...ON_WORDS.keys()])("%s does on words what it does on bigints", (name) => {
  const operands = name.includes("_CMP_") ? "s1, s2" : /MOV|SAVEEXEC/.test(name) ? "s0, s1" : "s0, s1, s2";
  const instruction = parseInstruction(isa, `${name.toLowerCase()} ${operands}`);
  const [quick, general] = [scalarWordInstruction, scalarInstruction].map((meaning) => {
    const site = new Site(isa, instruction, 0, 4);
    const run = meaning(site);
    const wave = new Wave(new Block(), 0, 32, { size: 32, vgprs: 0, agprs: 0 }, new Counters(isa.family));
    const { scalars } = wave;
    const results = CORNERS.flatMap((a) =>
      CORNERS.flatMap((b) =>
        [0, 1].map((scc) => {
          [scalars[0], scalars[1], scalars[2], scalars[EXEC], scalars[SCC]] = [7, a, b, b, scc];
          run(wave);
          return [scalars[0], scalars[EXEC], scalars[SCC]];
        }),
      ),
    );
    return { results, writes: site.writes };
  });
  expect(quick).toEqual(general);
});
