// The front end's entry: a TableGen file in, its records out. A fault in the input is thrown as a DagselError.

import { Context } from "./context.js";
import type { Instance } from "./instance.js";
import { EvaluatedRecords } from "./published.js";
import type { TableGenOptions } from "./records.js";
import { globalsOf } from "./syntax/globals.js";
import { StatementParser } from "./syntax/statement-parser.js";
import { Tokens } from "./syntax/tokens.js";

export function evaluateTableGen(path: string, options: TableGenOptions): EvaluatedRecords {
  const context = new Context<Instance>(options.onDump);
  const globals = globalsOf(context);
  new StatementParser(context, new Tokens(context, path, options), globals).file();
  return new EvaluatedRecords(context, globals.types);
}
