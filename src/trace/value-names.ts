// What a trace calls the values that rules match, so that each name leads back to a line of the IR as it was written.

import { CONSTANT, type Func, type Node } from "../../ir/core/module.js";
import { voidType } from "../../ir/core/types.js";
import { UniqueNames } from "../../ir/text/print-body.js";
import { constantText } from "../../ir/text/print-constants.js";
import type { FunctionPrinter } from "../../ir/text/printer.js";
import { spelled } from "../../ir/text/strings.js";

interface Written {
  readonly fn: Func;
  /** As its node had it, which for the builder's may be empty or another's too. */
  readonly name: Node["name"];
  /** As the trace's line shows it. */
  readonly shown: string;
}

const valuesOf = ({ params, blocks }: Func) =>
  [...params, ...blocks.flatMap(({ nodes }) => nodes)].filter(({ type }) => type !== voidType);

export class ValueNames {
  private readonly writtenAt = new Map<number, Written>();
  private readonly shownIn = new Map<Func, string[]>();

  /** Notes a function as it was written. */
  add(fn: Func, printer: FunctionPrinter): void {
    const values = valuesOf(fn);
    for (const node of values) this.writtenAt.set(node.at, { fn, name: node.name, shown: printer.nameOf(node) });
    this.shownIn.set(
      fn,
      values.map((node) => printer.nameOf(node)),
    );
  }

  /** For the function once it is legal. A written value keeps its name, and what was made for `%x` is `%x.1`, `%x.2`, …. */
  within(fn: Func): (node: Node) => string {
    const unique = new UniqueNames();
    for (const name of this.shownIn.get(fn) ?? []) unique.claim(name);
    const heirs = new Map<number, Node>();
    for (const node of valuesOf(fn)) {
      const written = this.writtenAt.get(node.at);
      if (written?.fn === fn && written.name === node.name) heirs.set(node.at, node);
    }
    const names = new Map<Node, string>();
    const nameOf = (node: Node) => {
      const shown = this.writtenAt.get(node.at)?.shown;
      return shown && heirs.get(node.at) === node ? shown : unique.claim(shown ?? spelled(node.name || "t"));
    };
    return (node) => {
      if (node.id === CONSTANT) return constantText(node, String);
      if (!names.has(node)) names.set(node, nameOf(node));
      return `%${names.get(node)}`;
    };
  }
}
