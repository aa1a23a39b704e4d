// Whether a module's stack has a size that the driver can work out.

import type { Lexer } from "../ptx/lexer.js";

/** It has none if a function may reach itself, calls through a pointer, or has an `alloca`. */
export function hasUnboundedStack(lexer: Lexer): boolean {
  const callees = new Map<string, string[]>();
  let current: string[] = [];
  const nameAfterResults = () => {
    while (lexer.token.startsWith(".") || lexer.token === "(") {
      if (lexer.next() !== "(") continue;
      for (let depth = 1; depth > 0 && lexer.token; lexer.next())
        depth += +(lexer.token === "(") - +(lexer.token === ")");
    }
    lexer.accept(",");
    return lexer.token;
  };
  while (lexer.token) {
    const token = lexer.next();
    if (token.startsWith("alloca.") || token === ".callprototype" || token === ".calltargets") return true;
    if (token === "call" || token === "call.uni") current.push(nameAfterResults());
    else if (token === ".func" || token === ".entry") {
      const name = nameAfterResults();
      current = callees.get(name) ?? [];
      callees.set(name, current);
    }
  }
  // Functions are taken away once all their callers are gone. Only a cycle keeps some back.
  const callers = new Map<string, number>();
  for (const name of [...callees.values()].flat()) {
    if (!callees.has(name)) return true;
    callers.set(name, (callers.get(name) ?? 0) + 1);
  }
  const gone = [...callees.keys()].filter((name) => !callers.has(name));
  for (const name of gone) {
    for (const callee of callees.get(name) ?? []) {
      callers.set(callee, (callers.get(callee) ?? 0) - 1);
      if (callers.get(callee) === 0) gone.push(callee);
    }
  }
  return gone.length < callees.size;
}
