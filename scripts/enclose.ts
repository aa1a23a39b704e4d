// V8 takes whatever a module imports or declares at its top for a variable, so optimised code loads and tests each function, class
// and table at every use. Those of a function it knows for constants. Enclosing the bundles makes a warm compile about 6% faster.

import { type Identifier, type Node, parse } from "acorn";

/** The same module, with all but its imports and exports in a function. Nothing that it exports may be assigned to later. */
export function enclosed(module: string): string {
  const { body } = parse(module, { ecmaVersion: "latest", sourceType: "module" });
  const textOf = (nodes: readonly Node[]) => nodes.map(({ start, end }) => module.slice(start, end)).join("\n");
  const namesIn = (specifiers: readonly { local: Node }[]) =>
    [...new Set(specifiers.map(({ local }) => (local as Identifier).name))].join();
  const imports = body.filter((node) => node.type === "ImportDeclaration");
  const exports = body.filter((node) => node.type === "ExportNamedDeclaration");
  const rest = body.filter(({ type }) => type !== "ImportDeclaration" && type !== "ExportNamedDeclaration");
  const imported = imports.flatMap(({ specifiers }) => specifiers);
  const isOwn = ({ local }: { local: Node }) => imported.every((it) => it.local.name !== (local as Identifier).name);
  const [given, made] = [namesIn(imported), namesIn(exports.flatMap(({ specifiers }) => specifiers).filter(isOwn))];
  return [
    module.slice(0, body[0]?.start) + textOf(imports),
    `const {${made}} = (function (${given}) {\n${textOf(rest)}\nreturn {${made}};\n})(${given});`,
    textOf(exports),
  ].join("\n");
}
