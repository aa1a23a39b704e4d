// The quick script's entry: the command line, and a compile that makes V8 compile the functions that most compiles call.

import { parseText } from "../ir/text/parser.js";
import { runPipeline } from "../src/pipeline.js";
import { targetOf } from "./targets.js";

export { leaveEngineAlone } from "./tuning.js";

export const run = () => import("./main.js");

export async function warmUp(text: string, cpu: string): Promise<unknown> {
  const result = runPipeline(parseText({ file: "", text }, false), await targetOf({ cpu }), {});
  return [result.assembly, result.object?.()];
}
