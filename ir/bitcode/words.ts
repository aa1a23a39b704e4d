// The keyword that each number in a record stands for. What a keyword means is for the text reader to know.

import { SHADER_CONVENTIONS } from "../text/attribute-words.js";
import { wordOf } from "./faults.js";
import { type BitType, isInteger, scalarOf } from "./types.js";

/** By code, with `-` where there is none. */
const table = (words: string) => words.split(/\s+/).map((word) => (word === "-" ? "" : word));

export const ATTRIBUTES =
  table(`- align alwaysinline byval inlinehint inreg minsize naked nest noalias nobuiltin nocapture
  noduplicate noimplicitfloat noinline nonlazybind noredzone noreturn nounwind optsize readnone readonly returned returns_twice
  signext alignstack ssp sspreq sspstrong sret sanitize_address sanitize_thread sanitize_memory uwtable zeroext builtin cold
  optnone inalloca nonnull jumptable dereferenceable dereferenceable_or_null convergent safestack argmemonly swiftself
  swifterror norecurse inaccessiblememonly inaccessiblemem_or_argmemonly allocsize writeonly speculatable strictfp
  sanitize_hwaddress nocf_check optforfuzzing shadowcallstack speculative_load_hardening immarg willreturn nofree nosync
  sanitize_memtag preallocated nomerge null_pointer_is_valid noundef byref mustprogress nocallback hot noprofile vscale_range
  swiftasync nosanitize_coverage elementtype disable_sanitizer_instrumentation nosanitize_bounds allocalign allocptr allockind
  presplitcoroutine fn_ret_thunk_extern skipprofile memory nofpclass optdebug writable coro_only_destroy_when_complete
  dead_on_unwind range sanitize_numerical_stability initializes hybrid_patchable sanitize_realtime sanitize_realtime_blocking
  coro_elide_safe noext nodivergencesource sanitize_type captures dead_on_return sanitize_alloc_token nocreateundeforpoison
  denormal_fpenv nooutline flatten noipa`);

export const LINKAGES =
  table(`external weak appending internal linkonce external external extern_weak common private weak_odr
  linkonce_odr available_externally private private external weak weak_odr linkonce linkonce_odr`);
export const ORDERINGS = table("- unordered monotonic acquire release acq_rel seq_cst");
export const ATOMIC_OPS =
  table(`xchg add sub and nand or xor max min umax umin fadd fsub fmax fmin uinc_wrap udec_wrap usub_cond
  usub_sat fmaximum fminimum fmaximumnum fminimumnum`);

const CASTS = table(`trunc zext sext fptoui fptosi uitofp sitofp fptrunc fpext ptrtoint inttoptr bitcast addrspacecast
  ptrtoaddr`);
const INTEGER_OPS = table("add sub mul udiv sdiv urem srem shl lshr ashr and or xor");
const FLOAT_OPS = table("fadd fsub fmul - fdiv - frem");
const FLOAT_CONDITIONS = table("false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true");
const INTEGER_CONDITIONS = table("eq ne ugt uge ult ule sgt sge slt sle");
const FIRST_INTEGER_CONDITION = 32;

/** Each operation's flags, from the lowest bit. */
const FLAGS = new Map(
  Object.entries({
    "add sub mul shl trunc": "nuw nsw",
    "udiv sdiv lshr ashr": "exact",
    or: "disjoint",
    "zext uitofp": "nneg",
    icmp: "samesign",
    getelementptr: "inbounds nusw nuw",
    "fadd fsub fmul fdiv frem fneg fptrunc fpext fcmp select phi call": "fast nnan ninf nsz arcp contract afn reassoc",
  }).flatMap(([ops, flags]) => table(ops).map((op) => [op, table(flags)] as const)),
);

export function flagged(op: string, bits: number): string {
  return bits === 0 ? op : [op, ...(FLAGS.get(op) ?? []).filter((_, bit) => (bits >> bit) & 1)].join(" ");
}

export function binary(code: number, type: BitType, flags: number): string {
  return flagged(wordOf(isInteger(scalarOf(type)) ? INTEGER_OPS : FLOAT_OPS, code, "operation"), flags);
}

export function cast(code: number, flags: number): string {
  return flagged(wordOf(CASTS, code, "cast"), flags);
}

export function comparison(code: number, flags: number): string {
  return code < FIRST_INTEGER_CONDITION
    ? `${flagged("fcmp", flags)} ${wordOf(FLOAT_CONDITIONS, code, "condition")}`
    : `${flagged("icmp", flags)} ${wordOf(INTEGER_CONDITIONS, code - FIRST_INTEGER_CONDITION, "condition")}`;
}

const SHADERS = new Map(Object.entries(SHADER_CONVENTIONS).map(([name, code]) => [code, name]));

/** This and the next are empty, or start with what parts them from the word before. */
export const convention = (code: number) => (code ? ` ${SHADERS.get(code) ?? `cc ${code}`}` : "");
export const alignment = (code: number) => (code ? `, align ${2 ** (code - 1)}` : "");
