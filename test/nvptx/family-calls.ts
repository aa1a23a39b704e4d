// Kernels that each call one of the families' intrinsics, and what a compiler's PTX for them comes to.

import { familyMemberNames, findFamilyMember } from "../../ir/core/families.js";
import { typeNamed } from "../../ir/core/type-names.js";
import { Kind } from "../../ir/core/types.js";
import { cpuNamed } from "../../targets/nvptx/cpus.js";

/** `picks` has a value or a type for each of the form's limits. */
function callOf(name, form, picks) {
  const newer = form.limits.filter(({ newer }, i) => newer && picks[i] >= newer[0]).map(({ newer }) => newer[1]);
  const needs = [form.needs, ...newer];
  const listed = needs.map(({ processors }) => processors).filter((list) => list.length > 0);
  const cpus = listed[0]?.filter((cpu) => listed.every((list) => list.includes(cpu))) ?? [`sm_${form.needs.sm}`];
  const version = Math.max(cpuNamed(cpus[0]).firstVersion, ...needs.map(({ version }) => version));
  return { name, form, picks, cpus, version, title: `${name} ${picks.join(" ")}`.trim() };
}

/** Enough calls of each that every type and every small constant is in one, and each flag is set alone. */
export function everyCall() {
  return familyMemberNames().flatMap((name) => {
    const form = findFamilyMember(name);
    const options = form.limits.map(
      ({ types, least, most, step }) =>
        types ?? [...new Set([least, least + step, least + 2 * step, most].map((it) => Math.min(it, most, 256)))],
    );
    const plain = options.map(([first]) => first);
    const varied = options.flatMap((values, i) => values.slice(1).map((value) => plain.with(i, value)));
    const last =
      options.filter((values) => values.length > 1).length > 1 ? [options.map((values) => values.at(-1))] : [];
    return [plain, ...varied, ...last].map((picks) => callOf(name, form, picks));
  });
}

/** Each register's worth of an argument is loaded from a slot of its own, and each of a result is stored to one. */
function kernelOf({ name, form, picks }, index, bySymbol) {
  const picked = new Map(form.limits.map((limit, i) => [limit.index, picks[i]]));
  const overloaded = picks.find((pick) => typeof pick === "string");
  const types = [...form.results, ...form.params].map((type) => typeNamed(/^(any|\d)/.test(type) ? overloaded : type));
  const lines = [];
  const step = (text) => `%v${lines.push(`%v${lines.length + 1} = ${text}`)}`;
  let slots = 0;
  const slot = () => `ptr addrspace(1) ${step(`getelementptr i64, ptr addrspace(1) %p, i32 ${++slots}`)}`;
  const hasLanes = (type) => type.kind === Kind.Vector && type.element.bits >= 32;
  const isPacked = (type) => type.kind === Kind.Vector && !hasLanes(type);
  const load = (type) => {
    if (type.kind === Kind.Pointer) {
      if (bySymbol && SYMBOL_SPACES.includes(type.space))
        return step(`getelementptr i8, ${type} @place${type.space}, i32 128`);
      const bits = [3, 6, 7].includes(type.space) ? "i32" : "i64";
      const pointer = step(`inttoptr ${bits} ${load(typeNamed(bits))} to ${type}`);
      return bySymbol ? step(`getelementptr i8, ${type} ${pointer}, i32 128`) : pointer;
    }
    if (`${type}` === "i1") return step(`icmp ne i32 ${load(typeNamed("i32"))}, 0`);
    if (`${type}` === "i128") return step(`bitcast <2 x i64> ${load(typeNamed("v2i64"))} to i128`);
    if (isPacked(type)) return step(`bitcast i32 ${load(typeNamed("i32"))} to ${type}`);
    if (!hasLanes(type)) return step(`load volatile ${type}, ${slot()}, align 8`);
    let vector = "undef";
    for (let i = 0; i < type.length; i++)
      vector = step(`insertelement ${type} ${vector}, ${type.element} ${load(type.element)}, i32 ${i}`);
    return vector;
  };
  const store = (type, value) => {
    if (hasLanes(type))
      for (let i = 0; i < type.length; i++) store(type.element, step(`extractelement ${type} ${value}, i32 ${i}`));
    else if (`${type}` === "i1") store(typeNamed("i32"), step(`zext i1 ${value} to i32`));
    else if (isPacked(type)) store(typeNamed("i32"), step(`bitcast ${type} ${value} to i32`));
    else if (type.space === 7) store(typeNamed("i32"), step(`ptrtoint ${type} ${value} to i32`));
    else lines.push(`store volatile ${type} ${value}, ${slot()}, align 8`);
  };
  const results = types.slice(0, form.results.length);
  const args = types.slice(results.length).map((type, i) => {
    return `${type} ${form.immediates.includes(i) ? picked.get(results.length + i) : load(type)}`;
  });
  const type = results.length > 1 ? `{${results.join(", ")}}` : (results[0] ?? "void");
  const call = `call ${type} @${name}(${args.join(", ")})`;
  if (results.length === 0) lines.push(call);
  const value = results.length > 0 && step(call);
  for (const [i, each] of results.entries())
    store(each, results.length > 1 ? step(`extractvalue ${type} ${value}, ${i}`) : value);
  return `define ptx_kernel void @k${index}(ptr addrspace(1) %p) {\n${lines.join("\n")}\nret void\n}\n`;
}

const SYMBOL_SPACES = [1, 3, 4];

/** `bySymbol` gives each pointer an offset, from a variable where its space can have one. */
export const moduleOf = (calls, bySymbol = false) =>
  SYMBOL_SPACES.map((space) => `@place${space} = addrspace(${space}) global [256 x i8] undef, align 128\n`).join("") +
  calls.map((call, index) => kernelOf(call, index, bySymbol)).join("");

/** What only carries one register's value to another. */
const CARRIES =
  /^(?:mov\.[bu]\d+|cvt\.[us]\d+\.[us]\d+|setp\S+|selp\S+) (%\w+),(?:\d+,)*(%(?:[a-z]{1,2}\d+|t|e2m1\w+))(?:,0)?$/;
const REGISTER = /%(?:(?:r|rs|rd|p|h|hh|f|fd|b|bb|bf|bh)\d+|t|clc_handle|e2m1\w+)\b/g;

/** For each kernel, its instructions but for loads, stores and copies, with a slot's number in place of each register. */
export function workOf(assembly: string): string[] {
  const bodies = assembly.replace(/\/\/.*/g, "").split(/\.entry k\d+\([^)]*\)/);
  return bodies.slice(1).map((body) => {
    const sources = new Map();
    const slots = new Map();
    const source = (register) => sources.get(register) ?? register;
    const work = [];
    for (const text of body.slice(0, body.indexOf("ret;")).split(";")) {
      const statement = text
        .replace(/^[\s{}]+|\s+$/g, "")
        .replace(/\s+/g, " ")
        .replace(/, /g, ",");
      const [, to, from] = CARRIES.exec(statement) ?? [];
      if (to) sources.set(to, source(from));
      else if (/^(ld|st)\.volatile/.test(statement))
        slots.set(source(/%\w+/.exec(statement.replace(/\[.*\]/, ""))[0]), `#${/\+(\d+)/.exec(statement)[1] / 8}`);
      else if (!/^(\.reg|ld\.param|$)/.test(statement)) work.push(statement);
    }
    return work.join("; ").replace(REGISTER, (register) => slots.get(source(register)) ?? "scratch");
  });
}
