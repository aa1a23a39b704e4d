// AMDGPU's own directives: the target, kernel descriptors and metadata.

import { encode } from "@msgpack/msgpack";
import { DESCRIPTOR_BYTES, encodeDescriptor, settingNames } from "../object/descriptor.js";
import type { Assembly } from "./assembly.js";
import type { Directive } from "./directives.js";
import { type Expression, ExpressionReader } from "./expressions.js";
import { parseMetadata } from "./metadata.js";
import { Refusal, type Statement, type Token } from "./tokens.js";

const target: Directive = ({ program, isa }, statement) => {
  const token = statement.peek();
  const [, processor, features] = /^amdgcn-amd-amdhsa-\w*-(\w+)(.*)$/.exec(statement.name()) ?? [];
  if (!processor) statement.refuse(`expected "amdgcn-amd-amdhsa--${isa.family.processor}"`, token);
  if (processor !== isa.family.processor)
    statement.refuse(`this is for ${processor}, not ${isa.family.processor}`, token);
  for (const feature of features.split(/(?=:)/).filter(Boolean)) {
    const [, name, sign] = /^:(\w+)([-+])$/.exec(feature) ?? [];
    if (!isa.family.targetFeatures.includes(name)) statement.refuse(`${processor} has no feature ${feature}`, token);
    program.features.set(name, sign === "+");
  }
};

const version: Directive = ({ program }, _, expressions) => {
  program.version = expressions.integer(4, 6, "the code object's version");
};

/** The index of the next line that starts with a directive. */
function lineOf({ source }: Assembly, directive: string, opener: Statement): number {
  for (let line = source.next; line < source.lines.length; line++) {
    if (source.lines[line].trim().split(/[\s;/]/, 1)[0] === directive) return line;
  }
  source.next = source.lines.length;
  opener.refuse(`${directive} is missing`, opener.tokens[0]);
}

const kernel: Directive = (assembly, statement) => {
  const { source, symbols, program, section, isa } = assembly;
  const end = lineOf(assembly, ".end_amdhsa_kernel", statement);
  const [token, given] = [statement.peek(), new Map<string, { token: Token; value: Expression }>()];
  try {
    while (source.next < end) {
      const line = source.statement();
      if (!line || line.atEnd) continue;
      const directive = line.take();
      const setting = directive.text.replace(/^\.amdhsa_/, "");
      if (setting === directive.text || !settingNames(isa.family).includes(setting)) {
        line.refuse(`${directive.text} is not a kernel setting of ${isa.family.processor}`, directive);
      }
      if (given.has(setting)) line.refuse(`${directive.text} is given twice`, directive);
      given.set(setting, { token: directive, value: new ExpressionReader(line, symbols).expression() });
      line.expectEnd();
    }
  } finally {
    source.next = end + 1;
  }
  if (!section || section.kind === "bss") throw new Refusal("a kernel descriptor belongs in .rodata", token);
  const offset = program.kernel(section, statement.name(), new Uint8Array(DESCRIPTOR_BYTES), source.locate(token));
  assembly.defer(token, () => {
    const settings = Object.fromEntries(
      [...given].map(([name, { value, token }]) => [name, Number(symbols.number(value, token))]),
    );
    if (program.features.get("xnack") === false) settings.reserve_xnack_mask ??= 0;
    section.overwrite(
      offset,
      encodeDescriptor(isa, settings, (name) => source.locate(given.get(name)?.token ?? token)),
    );
  });
};

const metadata: Directive = (assembly, statement) => {
  const { source, program } = assembly;
  const [first, end] = [source.next, lineOf(assembly, ".end_amdgpu_metadata", statement)];
  source.next = end + 1;
  if (program.metadata !== undefined) statement.refuse("the metadata is given twice", statement.tokens[0]);
  const text = source.lines.slice(first, end).join("\n");
  const parsed = parseMetadata(text, (offset) => {
    const before = text.slice(0, offset).split("\n");
    return source.locate({ line: first + before.length - 1, column: before[before.length - 1].length });
  });
  program.metadata = encode(parsed, { sortKeys: true });
};

export const AMDHSA_DIRECTIVES = new Map<string, Directive>([
  [".amdgcn_target", target],
  [".amdhsa_code_object_version", version],
  [".amdhsa_kernel", kernel],
  [".amdgpu_metadata", metadata],
]);
