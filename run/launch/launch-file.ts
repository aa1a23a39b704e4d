// Reads a launch file. Every fault is reported at the value that has it, and an unknown field is a fault.

import { type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { Sources } from "../../ir/support/sources.js";
import type { LaunchShape, TypedArray } from "../device.js";
import { ELEMENT_TYPES, type ElementType, storeElement } from "./elements.js";

const MAX_BUFFER_BYTES = 2 ** 30;

export interface LaunchArgument {
  readonly type: ElementType;
  readonly isBuffer: boolean;
  /** A buffer's first contents, or a scalar's one value. */
  readonly data: TypedArray;
  readonly expect?: TypedArray;
  readonly tolerance?: number;
  readonly position: number;
}

export interface LaunchFile {
  readonly kernel: string;
  readonly shape: LaunchShape;
  readonly args: readonly LaunchArgument[];
  readonly sources: Sources;
  readonly positions: { readonly kernel: number; readonly args: number };
}

export function parseLaunchFile(text: string, file: string): LaunchFile {
  const sources = new Sources();
  sources.addText(file, text);
  const reader = new Reader(sources);
  const top = reader.fields(reader.tree(text), ["kernel", "grid", "block", "args"], ["sharedBytes"]);
  if (top.kernel.type !== "string") reader.fail("expected the kernel's name", top.kernel);
  const dimensions = (node: Node) => {
    const sizes = node.type === "array" ? reader.items(node) : [node];
    if (sizes.length < 1 || sizes.length > 3) reader.fail("expected one to three sizes", node);
    return sizes.map((size) => reader.count(size, 1));
  };
  const sharedBytes = top.sharedBytes && reader.count(top.sharedBytes, 0);
  return {
    kernel: top.kernel.value,
    shape: { grid: dimensions(top.grid), block: dimensions(top.block), sharedBytes },
    args: reader.items(top.args).map((node) => reader.argument(node)),
    sources,
    positions: { kernel: top.kernel.offset, args: top.args.offset },
  };
}

class Reader {
  constructor(private readonly sources: Sources) {}

  fail(message: string, { offset }: { offset: number }): never {
    this.sources.fail(message, offset);
  }

  tree(text: string): Node {
    const errors: ParseError[] = [];
    let root: Node | undefined;
    try {
      root = parseTree(text.replace(/^\uFEFF/, " "), errors);
    } catch (error) {
      if (error instanceof RangeError) this.fail("the JSON is nested too deeply", { offset: 0 });
      throw error;
    }
    if (root && errors.length === 0) return root;
    const cause = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, " $&");
    this.fail(`invalid JSON: ${cause.toLowerCase()}`, errors[0]);
  }

  fields<Required extends string, Optional extends string>(node: Node, required: Required[], optional: Optional[]) {
    const known: string[] = [...required, ...optional];
    if (node.type !== "object") this.fail(`expected an object with ${required.join(", ")}`, node);
    const fields: Record<string, Node> = {};
    for (const property of node.children ?? []) {
      const [key, value] = property.children as Node[];
      if (!known.includes(key.value)) this.fail(`unknown field "${key.value}"; expected ${known.join(", ")}`, key);
      if (fields[key.value]) this.fail(`"${key.value}" is given twice`, key);
      fields[key.value] = value;
    }
    for (const name of required) if (!fields[name]) this.fail(`the field "${name}" is missing`, node);
    return fields as Record<Required, Node> & Partial<Record<Optional, Node>>;
  }

  items(node: Node): Node[] {
    return node.type === "array" ? (node.children ?? []) : this.fail("expected an array", node);
  }

  count(node: Node, least: number): number {
    if (!Number.isInteger(node.value) || node.value < least)
      this.fail(`expected an integer of at least ${least}`, node);
    return node.value;
  }

  argument(node: Node): LaunchArgument {
    const fields = this.fields(node, ["type"], ["value", "data", "length", "expect", "tolerance"]);
    const { value, length, tolerance } = fields;
    const type =
      ELEMENT_TYPES.find(({ name }) => name === fields.type.value) ??
      this.fail(`expected one of the types ${ELEMENT_TYPES.map(({ name }) => name).join(" ")}`, fields.type);
    if ([value, fields.data, length].filter(Boolean).length !== 1)
      this.fail('an argument needs exactly one of "value", "data" and "length"', node);
    if (value && fields.expect) this.fail('only a buffer can have "expect"', fields.expect);
    if (length && this.count(length, 0) * type.array.BYTES_PER_ELEMENT > MAX_BUFFER_BYTES)
      this.fail("a buffer in a launch file can't be larger than 1 GiB", length);
    const given = fields.data ? this.items(fields.data) : value && [value];
    const data = given ? this.elements(type, given) : new type.array(length?.value);
    const expect = fields.expect && this.elements(type, this.items(fields.expect));
    if (expect && expect.length !== data.length)
      this.fail(`"expect" has ${expect.length} elements, but its buffer has ${data.length}`, fields.expect ?? node);
    if (tolerance && (tolerance.type !== "number" || tolerance.value < 0))
      this.fail("expected a number of at least 0", tolerance);
    return { type, isBuffer: !value, data, expect, tolerance: tolerance?.value, position: node.offset };
  }

  private elements(type: ElementType, nodes: readonly Node[]): TypedArray {
    const array = new type.array(nodes.length);
    nodes.forEach((node, index) => {
      const problem = storeElement(type, array, index, node.value);
      if (problem) this.fail(problem, node);
    });
    return array;
  }
}
