// A module's assembly as LLVM's machine IR, so that LLVM's own last passes can be run over it. llvm-mc gives the operands.

import { expect } from "vitest";
import { type Isa, isaOf } from "../../targets/amdgpu/isa/isa.js";
import { runPeer } from "../peers.js";
import { targetFlags } from "./llvm.js";
import { parseInstruction } from "./parse.js";

/** LLVM's pseudo-instruction, from our name and the family's own opcode in LLVM. */
function pseudoOf(name: string, real: string): string {
  if (/^V_S?MFMA/.test(name)) return real.replace(/_gfx9\w+/, name.startsWith("V_MFMA") ? "_vgprcd_e64" : "_e64");
  if (name.startsWith("V_WMMA")) return real.replace(/_gfx\w+/, "");
  if (name.endsWith("_dpp8")) return real;
  if (/^V_NOP|_SWAP_B32$/.test(name) && name !== "V_SWAP_B32") return `${name}_e32`;
  if (/8.*_gfx12$/.test(real) && name.startsWith("V_CVT")) return real.replace(/_gfx12$/, "");
  if (/^V_(BITOP3|PERMLANEX?16|CVT_(PK|SR)_[BF][FP]8)/.test(name)) return `${name}_e64`;
  if (name === "V_DIV_FIXUP_F16_e64" && real.includes("_t16_")) return "V_DIV_FIXUP_F16_gfx9_t16_e64";
  const variant =
    /_(t16|fake16|opsel|gfx11(?=_e64))_/.exec(real)?.[1] ?? (/_gfx9_gfx9|FMA_F16_gfx10/.test(real) && "gfx9");
  const isWidened = /^V_(ALIGN|(LSH.|ASHR)REV_.16|M(IN|AX)_[IU]16|MUL_LO_U16).*_gfx10$/.test(real);
  return name
    .replace(/_e\d\d$/, variant || isWidened ? `_${variant || "opsel"}$&` : "$&")
    .replace(/(LANE_B32)_e\d\d/, "$1")
    .replace(/^V_(LSHLREV_B64|(ADD|MUL)_F64)(?=_e)/, /gfx12/.test(real) ? "$&_pseudo" : "$&")
    .replace(/^V_(MIN|MAX)_F64/, /gfx12/.test(real) ? "V_$1_NUM_F64" : "$&")
    .replace("S_BARRIER_SIGNAL", "$&_IMM")
    .replace(/_RTN(_SADDR|_OFFEN|_OFFSET)/, "$1_RTN")
    .replace("_LEGACY_F16", "_F16");
}

function operandOf(text: string): string {
  const [, kind, value] = /^(\w+):(.*)/.exec(text);
  if (kind === "Reg") return `$${value.replace(/_(vi|gfx\w+|ci)$/, "").toLowerCase()}`;
  return kind === "Imm" ? value : "0";
}

function instructionOf(isa: Isa, line: string, real: string, listed: string[], labels: Map<string, number>): string {
  if (line.includes("::")) {
    const [x, y, ...sources] = listed.map(operandOf);
    const masks = line.includes("cndmask") ? ", implicit $vcc, implicit $vcc_lo" : "";
    return `${x}, ${y} = ${real} ${sources.join(", ")}, implicit $mode, implicit $exec${masks}`;
  }
  const { name, form } = parseInstruction(
    isa,
    line.replace(/\S+@\S+|\(\.L.*/, "0x1234").replace(/\.L\w+$/, "0"),
  ).opcode;
  const pseudo = pseudoOf(name, real);
  const operands = listed.map(operandOf);
  // Where a lane mask is a pair, so is the null that takes one.
  if (isa.waveSize === 64 && form.unit === "VALU")
    for (const at of [0, 1]) if (operands[at] === "$sgpr_null") operands[at] += "64";
  if (name === "S_SWAPPC_B64") return `${operands[0]} = SI_CALL ${operands[1]}, 0, csr_amdgpu`;
  if (name === "S_SETPC_B64") return `S_SETPC_B64_return ${operands[0]}`;
  // The pseudo-instructions have no `fi`, and their 16-bit immediates are signed.
  if (name.endsWith("_dpp") && isa.family.hasWave32) operands.pop();
  if (/^S_([GS]ETREG|\w+K_(\w\w_)?I32|BARRIER_WAIT)/.test(name))
    operands.push(String((Number(operands.pop()) << 16) >> 16));
  if (/^V_CVT_F32_.*_sel/.test(name)) operands.push("0");
  if (name.startsWith("BUFFER_ATOMIC")) operands.pop();
  if (name.startsWith("S_BITSET")) operands[2] = operands[0];
  const target = labels.get(line.split(" ").at(-1));
  if (target !== undefined) operands[0] = `%bb.${target}`;
  const results = operands.splice(0, form.values.filter(({ isResult }) => isResult).length);
  const extra =
    { VALU: ["mode", "exec"], LDS: ["m0", "exec"], FLAT: ["exec", "flat_scr"], VMEM: ["exec", "flat_scr"] }[
      form.unit
    ] ?? [];
  if (form.special === "message") extra.push("exec");
  const setsMode = /SETREG|DENORM/.test(name) ? ["mode"] : [];
  const implicit = [
    ...[...form.defs, ...setsMode].map((register) => `implicit-def $${register.replace("src_", "")}`),
    ...[...new Set([...form.uses, ...extra, ...setsMode])].map(
      (register) => `implicit $${register.replace("src_", "")}`,
    ),
  ];
  // gfx803 reaches global memory by flat instructions.
  const memory =
    form.unit === "FLAT" && isa.family.generation < 9
      ? ` :: (${form.mayLoad ? "load" : ""} ${form.mayStore ? "store" : ""} (s32), addrspace 1)`
      : "";
  return `${results.length ? `${results.join(", ")} = ` : ""}${pseudo} ${[...operands, ...implicit].join(", ")}${memory}`;
}

const isCallee = (lines: string[]) => lines.includes("s_setpc_b64 s[30:31]");

/** One function for each of theirs. */
export function mirOf(isa: Isa, assemblies: string[]): string {
  const kernels = assemblies.flatMap((assembly) =>
    assembly
      .split(/^\s*\.size\s.*\.L/m)
      .slice(0, -1)
      .map((part) => part.split("\n").map((line) => line.replace(/;.*/, "").trim()))
      .map((lines) => lines.filter((line) => /^[a-z]+_\w+( |$)|^\.L\w+:$/.test(line)))
      .filter((lines) => lines.includes("s_endpgm") || isCallee(lines)),
  );
  const source = kernels.flat().filter((line) => !line.endsWith(":"));
  const shown = runPeer("llvm-mc-22", [...targetFlags(isa), "--show-inst"], source.join("\n"))
    .split("<MCInst #")
    .slice(1)
    .values();
  const functions = kernels.map((lines, index) => {
    const labels = new Map<string, number>();
    const blocks: string[][] = [[]];
    for (const line of lines) {
      if (line.endsWith(":") ? blocks.at(-1).length > 0 : /branch|endpgm|setpc/.test(blocks.at(-1).at(-1) ?? ""))
        blocks.push([]);
      if (line.endsWith(":")) labels.set(line.slice(0, -1), blocks.length - 1);
      else blocks.at(-1).push(line);
    }
    const body = blocks.flatMap((block, id) => [
      `  bb.${id}:`,
      ...block.map((line) => {
        const text = shown.next().value;
        const operands = [...text.matchAll(/<MCOperand ([^>]*)>/g)].map((match) => match[1]);
        return `    ${instructionOf(isa, line, /^\d+ (\w+)/.exec(text)[1], operands, labels)}`;
      }),
    ]);
    return `---\nname: k${index}\nmachineFunctionInfo:\n  isEntryFunction: ${!isCallee(lines)}\nbody: |\n${body.join("\n")}\n...\n`;
  });
  const declared = kernels.map(
    (lines, index) => `  define ${isCallee(lines) ? "" : "amdgpu_kernel"} void @k${index}() { ret void }`,
  );
  return `--- |\n${declared.join("\n")}\n...\n${functions.join("")}`;
}

/** Each function's instructions, after these passes. */
export function afterPasses(isa: Isa, mir: string, passes: string): string[][] {
  const [, ...flags] = targetFlags(isa);
  const text = runPeer(
    "llc-22",
    ["-mtriple=amdgcn-amd-amdhsa", ...flags, "-x=mir", `-run-pass=${passes}`, "-o", "-"],
    mir,
  );
  return text
    .split(/^body: .*$/m)
    .slice(1)
    .map((body) =>
      body
        .split("\n...")[0]
        .split("\n")
        .map((line) => line.replace(/,? implicit.*/, "").trim())
        .filter((line) => line && !line.startsWith("successors")),
    );
}

const PASSES = "si-insert-waitcnts,post-RA-hazard-rec,amdgpu-wait-sgpr-hazards";

/** What the passes add or change, each with the line before it. */
export function additions(cpu: string, assemblies: string[], waveSize?: 32 | 64): string[] {
  const isa = isaOf(cpu, waveSize);
  const mir = mirOf(isa, assemblies);
  const [before, after] = ["none", PASSES].map((passes) => afterPasses(isa, mir, passes).map(stepsOf));
  expect(before.length).toBeGreaterThanOrEqual(assemblies.length);
  return after.flatMap((steps, kernel) => {
    // They may merge a wait for a dependency into a later one.
    let moved = 0;
    const at = steps.findIndex(({ line, waits }, index) => {
      const ours = before[kernel][index];
      moved |= ours?.waits;
      const isNew = line !== ours?.line || (waits & ~moved) !== 0;
      moved &= ~waits;
      return isNew;
    });
    const shown = steps
      .slice(Math.max(at - 1, 0), at + 2)
      .map(({ line, waits }) => (waits ? `(${waits}) ${line}` : line));
    return at < 0 ? [] : [shown.join("; ")];
  });
}

/**
 * Each instruction, with the bits that s_waitcnt_depctr has cleared just before it. Left out are the waits that they start
 * each device function with, whatever is there, and a message that gives VGPRs back early.
 */
function stepsOf(lines: string[]) {
  const start = lines.findIndex((line, at) => at > 0 && !/^S_WAIT(CNT|_[A-Z_]+) /.test(line));
  const steps = [];
  let waits = 0;
  for (const line of lines.slice(start).join(";").replaceAll("S_NOP 0;S_SENDMSG 3;", "").split(";")) {
    const isWait = line.startsWith("S_WAITCNT_DEPCTR");
    if (!isWait) steps.push({ line, waits });
    waits = isWait ? waits | (~Number(line.split(" ")[1]) & 0xff9f) : 0;
  }
  return steps;
}
