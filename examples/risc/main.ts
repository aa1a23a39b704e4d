// Compiles a file of IR for the toy RISC machine, and runs its @main with the numbers that follow.

import { readFileSync } from "node:fs";
import { compile } from "dagsel";
import { Machine } from "./machine.js";
import risc from "./target.js";

const [file, ...args] = process.argv.slice(2);
const { assembly } = compile(readFileSync(file, "utf8"), risc(), { file });
console.log(new Machine(assembly).call("main", ...args.map(Number))[0]);
