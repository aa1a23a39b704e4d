// Records as `llvm-tblgen` prints them, as text and as JSON, sorted by name. The output comes a record at a time,
// because a large target's is longer than a string can be.

import { fromBytes } from "./bytes.js";
import type { Instance } from "./instance.js";
import type { EvaluatedRecords } from "./published.js";
import { Shape } from "./shape.js";
import { asString, Bits, Dag, type Datum, isList, Rec, show, Unresolved } from "./values.js";

const byName = (a: { name: string }, b: { name: string }) => (a.name < b.name ? -1 : 1);

function sorted(records: EvaluatedRecords): Instance[] {
  return [...records.store.defs.visible().values()].sort(byName);
}

export function* recordsAsText(records: EvaluatedRecords): Generator<string> {
  yield "------------- Defs -----------------\n";
  for (const record of sorted(records)) yield fromBytes(`def ${record.describe()}`);
}

export function* recordsAsJson(records: EvaluatedRecords): Generator<string> {
  const all = sorted(records);
  const classes = [...records.types.visible().values()].filter((type) => type instanceof Shape);
  const members = new Map(classes.sort(byName).map((shape) => [shape, [] as string[]]));
  for (const record of all)
    for (const shape of new Set(record.classes())) members.get(shape)?.push(fromBytes(record.name));
  const instances = Array.from(members, ([{ name }, names]) => `"${name}":${JSON.stringify(names)}`);
  yield `{"!instanceof":{${instances.join(",")}},"!tablegen_json_version":1`;
  for (const record of all) yield `,${quote(record.name)}:${recordJson(records, record)}`;
  yield "}\n";
}

function recordJson(records: EvaluatedRecords, record: Instance): string {
  const { fields } = record.shape;
  const locations = [records.store.locate(record.origin.position), ...records.madeBy(record)];
  const about = JSON.stringify({
    "!anonymous": record.anonymous,
    "!fields": fields.filter((field) => field.lenient).map((field) => field.name),
    "!locs": locations.map(({ file, line }) => `${file.replace(/^.*[/\\]/s, "")}:${line}`),
    "!name": fromBytes(record.name),
    "!superclasses": record.classes().map((each) => each.name),
  });
  const values = fields
    .map((field) => field.name)
    .sort()
    .map((name) => `,"${name}":${json(record.get(name) as Datum)}`);
  return `${about.slice(0, -1)}${values.join("")}}`;
}

function quote(bytes: string): string {
  return JSON.stringify(fromBytes(bytes));
}

/** Written out here because JSON.stringify has no exact 64-bit integers. */
function json(value: Datum): string {
  const text = asString(value);
  if (text !== undefined) return quote(text);
  if (value === null || typeof value !== "object") return String(value);
  if (isList(value)) return `[${value.map(json).join(",")}]`;
  if (value instanceof Bits) return json(value.bits);
  const printable = `"printable":${quote(show(value))}`;
  if (value instanceof Rec) return `{"def":${quote(value.name)},"kind":"def",${printable}}`;
  if (value instanceof Dag) {
    const args = json(value.args.map((arg, index) => [arg, value.names[index] ?? null]));
    const name = value.name === undefined ? "" : `"name":${quote(value.name)},`;
    return `{"args":${args},"kind":"dag",${name}"operator":${json(value.operator)},${printable}}`;
  }
  if (!(value instanceof Unresolved) || value.form === "complex") return `{"kind":"complex",${printable}}`;
  const kind = value.index === undefined ? `"kind":"var"` : `"index":${value.index},"kind":"varbit"`;
  return `{${kind},${printable},"var":${quote(value.text)}}`;
}
