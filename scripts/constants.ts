// Makes a bundled module's top-level names constants again. esbuild writes them as `var`, `function` and imports, each of
// which V8 must load and check at every use; a `const` it builds into the optimised code.

import {
  type Identifier,
  type Literal,
  type ModuleDeclaration,
  type Node,
  parse,
  type Statement,
  type VariableDeclarator,
} from "acorn";
import { full, simple } from "acorn-walk";

const nameOf = (name: Identifier | Literal) => (name.type === "Identifier" ? name.name : String(name.raw));

/** Modules mustn't import each other in a cycle, which esbuild's chunks never do. */
export function withConstants(source: string): string {
  const program = parse(source, { ecmaVersion: "latest", sourceType: "module" });
  const assigned = assignedNames(program);
  const text = ({ start, end }: Node) => source.slice(start, end);

  const rewrite = (item: Statement | ModuleDeclaration): string => {
    if (item.type === "FunctionDeclaration" && !assigned.has(item.id.name)) {
      const { start, id, end } = item;
      return `const ${id.name}=${source.slice(start, id.start)}${source.slice(id.end, end)}`;
    }
    if (item.type === "VariableDeclaration") {
      const parts = item.declarations.map(
        (part) => `${isConstant(part, assigned) ? "const" : item.kind} ${text(part)}`,
      );
      return parts.join(";");
    }
    if (item.type === "ImportDeclaration" && String(item.source.value).startsWith(".")) {
      const pairs = item.specifiers.filter((each) => each.type === "ImportSpecifier");
      if (pairs.length === 0 || pairs.length < item.specifiers.length) return text(item);
      const imports = pairs.map(({ imported, local }) => `${nameOf(imported)} as ${local.name}$in`);
      return `import{${imports}}from${text(item.source)};const ${pairs.map(({ local: { name } }) => `${name}=${name}$in`)}`;
    }
    if (item.type === "ExportNamedDeclaration" && item.specifiers.length > 0 && !item.source) {
      const pairs = item.specifiers.map(({ local, exported }) => [nameOf(local), nameOf(exported)]);
      const variable = pairs.find(([local]) => assigned.has(local));
      if (variable) throw new Error(`${variable[0]} is exported and assigned to; export a function that reads it`);
      const copies = pairs.map(([local, exported]) => `${exported}$out=${local}`);
      return `const ${copies};export{${pairs.map(([, exported]) => `${exported}$out as ${exported}`)}}`;
    }
    return text(item);
  };

  // Imports and functions were hoisted, so they come first.
  const isHoisted = ({ type }: Node) => type === "ImportDeclaration" || type === "FunctionDeclaration";
  const items = [...program.body.filter(isHoisted), ...program.body.filter((item) => !isHoisted(item))];
  return `${/^#!.*\n/.exec(source)?.[0] ?? ""}${items.map(rewrite).join(";\n")};\n`;
}

function isConstant({ id, init }: VariableDeclarator, assigned: ReadonlySet<string>): boolean {
  if (id.type !== "Identifier" || !init || assigned.has(id.name)) return false;
  // An enum is made by a call that is given `name || {}`.
  const [first] = init.type === "CallExpression" ? init.arguments : [];
  return !(first?.type === "LogicalExpression" && first.left.type === "Identifier" && first.left.name === id.name);
}

/** Scopes needn't be followed: at worst, an inner name keeps an outer one as it was. */
function assignedNames(program: Node): Set<string> {
  const names = new Set<string>();
  const add = (target: Node) => {
    if (target.type === "MemberExpression" || target.type === "VariableDeclaration") return;
    full(target, (node) => node.type === "Identifier" && names.add(node.name));
  };
  simple(program, {
    AssignmentExpression: ({ left }) => add(left),
    UpdateExpression: ({ argument }) => add(argument),
    ForInStatement: ({ left }) => add(left),
    ForOfStatement: ({ left }) => add(left),
  });
  return names;
}
