// The build's rewriting of top-level names keeps what a module does.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withConstants } from "../scripts/constants.js";
import { inScratchFolder, runPeer } from "./peers.js";

const LIBRARY = `var early=twice(2),count=0,a=1,b=2,key,Kind=(k=>(k.One=1,k))(Kind||{});
function twice(x){return 2*x}
async function*later(){yield early}
function step(){count++;[a,b]=[b,a];for(key in Kind);return[count,a,b,key]}
export{later,step as next,twice};`;
const MAIN = `#!/usr/bin/env node
var first=next();import{later,next,twice as double}from"./library.mjs";
console.log(JSON.stringify([first,next(),double.name,(await later().next()).value]));`;

test("names that never change become constants, and the others stay variables", () => {
  const library = withConstants(LIBRARY);
  const printed = inScratchFolder((folder) => {
    writeFileSync(join(folder, "library.mjs"), library);
    writeFileSync(join(folder, "main.mjs"), withConstants(MAIN));
    return runPeer(process.execPath, [join(folder, "main.mjs")]);
  });
  expect(JSON.parse(printed)).toEqual([[1, 2, 1, "One"], [2, 1, 2, "One"], "twice", 4]);
  expect(library.match(/\bvar \w+/g)).toEqual(["var count", "var a", "var b", "var key", "var Kind"]);
});

test("an export that changes is refused, since its importers would hold a stale copy", () => {
  expect(() => withConstants("var n=0;function up(){n+=1}export{n,up};")).toThrow("n is exported and assigned to");
});
