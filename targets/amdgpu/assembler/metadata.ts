// The metadata note as YAML between .amdgpu_metadata and .end_amdgpu_metadata, in both directions.

import { Document, isMap, isNode, isScalar, isSeq, parseDocument, visit } from "yaml";
import { fail, type Location } from "../../../ir/support/diagnostics.js";
import { MAX_METADATA_DEPTH } from "../object/program.js";

/** LLVM reads these as numbers or truth values, quoted or not, unless they have a tag. */
const NEEDS_TAG = /^([-+.]?\d.*|[-+]?\.?(inf|infinity|nan)|y|n|yes|no|on|off|true|false|null|~|)$/is;
const STRING_TAG = { tag: "!str", resolve: (text: string) => text };

export function metadataLines(metadata: unknown): string[] {
  const document = new Document(metadata, { customTags: [STRING_TAG], aliasDuplicateObjects: false });
  visit(document, {
    Scalar(key, node) {
      if (key !== "key" && typeof node.value === "string" && NEEDS_TAG.test(node.value)) node.tag = STRING_TAG.tag;
    },
  });
  const text = document.toString({ lineWidth: 0, blockQuote: false, doubleQuotedAsJSON: true, singleQuote: false });
  return ["\t.amdgpu_metadata", "---", ...text.trimEnd().split("\n"), "...", "\t.end_amdgpu_metadata"];
}

/** What the runtime needs. A key that ends in ? may be left out, and keys that are not here are free. */
type Schema = "string" | "integer" | readonly [Schema] | { readonly [key: string]: Schema };

const ARGUMENT: Schema = { ".offset": "integer", ".size": "integer", ".value_kind": "string" };
const KERNEL: Schema = {
  ".name": "string",
  ".symbol": "string",
  ".args?": [ARGUMENT],
  ".kernarg_segment_size": "integer",
  ".kernarg_segment_align": "integer",
  ".group_segment_fixed_size": "integer",
  ".private_segment_fixed_size": "integer",
  ".wavefront_size": "integer",
  ".sgpr_count": "integer",
  ".vgpr_count": "integer",
  ".max_flat_workgroup_size": "integer",
};
const METADATA: Schema = { "amdhsa.version": ["integer"], "amdhsa.kernels": [KERNEL] };

/** `locate` takes an offset in the text. */
export function parseMetadata(text: string, locate: (offset: number) => Location): unknown {
  const document = parseDocument(text, { customTags: [STRING_TAG], prettyErrors: false });
  for (const { message, pos } of document.errors) fail(`the metadata is not YAML: ${message}`, locate(pos[0]));
  const refuse = (node: unknown, cause: string) => fail(cause, locate((isNode(node) && node.range?.[0]) || 0));
  visit(document, {
    Alias: (_, node) => refuse(node, "the metadata cannot have aliases"),
    Node(_, node, path) {
      if (path.filter(isNode).length > MAX_METADATA_DEPTH)
        refuse(node, `the metadata nests at most ${MAX_METADATA_DEPTH} deep`);
    },
  });

  const check = (node: unknown, schema: Schema, what: string): void => {
    if (typeof schema === "string") {
      const value = isScalar(node) ? node.value : undefined;
      const holds = schema === "string" ? typeof value === "string" : Number.isInteger(value);
      if (!holds) refuse(node, `${what} must be ${schema === "string" ? "a string" : "an integer"}`);
    } else if (Array.isArray(schema)) {
      for (const item of isSeq(node) ? node.items : refuse(node, `${what} must be a list`)) {
        check(item, schema[0], `an item of ${what}`);
      }
    } else {
      const map = isMap(node) ? node : refuse(node, `${what} must be a map`);
      for (const [spelled, part] of Object.entries(schema)) {
        const key = spelled.replace(/\?$/, "");
        if (map.has(key)) check(map.get(key, true), part, key);
        else if (key === spelled) refuse(node, `${what} lacks ${key}`);
      }
    }
  };
  check(document.contents, METADATA, "the metadata");
  return document.toJS();
}
