// Evaluates a TableGen file and prints nothing, as `llvm-tblgen --null-backend` does.

import { existsSync, readFileSync } from "node:fs";
import { evaluateTableGen } from "../src/tablegen/evaluate.js";

const [file, ...includeFolders] = process.argv.slice(2);
evaluateTableGen(file, { includeFolders, read: (path) => (existsSync(path) ? readFileSync(path, "utf8") : undefined) });
