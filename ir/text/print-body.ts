// Prints a function's instructions, one at a time. Values and blocks keep their names wherever LLVM's rules allow it.

import { resolve } from "../analysis/uses.js";
import { alignmentOf, ORDERING_NAMES, Ordering, orderingOf, Scope, scopeOf, spaceOf } from "../core/access.js";
import { ATOMIC_MARKS, FAST_MATH, Flag, unrolledBy } from "../core/flags.js";
import type { Intrinsic } from "../core/intrinsics.js";
import {
  type Block,
  type CallInfo,
  CONSTANT,
  type Func,
  type InlineAsm,
  type Node,
  type ParamAttributes,
} from "../core/module.js";
import { hasTrait, OP_NAMES, Op, Trait } from "../core/ops.js";
import { Kind, Space, type Type, voidType } from "../core/types.js";
import { VARIANT_NAMES } from "../core/variants.js";
import { once } from "../support/memo.js";
import { constantText, flagsText, operationHead, operationOperands, type TypeText } from "./print-constants.js";
import { intrinsicCall } from "./print-intrinsics.js";
import { quoted, spelled } from "./strings.js";
import { CONSTRAINED, UNSUPPORTED_PREFIX } from "./twins.js";
import { Form, INSTRUCTION_WORDS } from "./words.js";

/** What the functions of one text share. */
export interface Surroundings {
  readonly typeText: TypeText;
  /** AMD's triples have their own words for scopes. */
  readonly isAmd: boolean;
  /** Hears of each intrinsic that is called, and returns the name to call it by. */
  declare(name: string, result: Type, args: readonly Node[]): string;
}

/** For instructions that are read by people, outside any module's text. */
const ALONE: Surroundings = { typeText: String, isAmd: false, declare: (name) => name };

const SCOPE_NAMES = ["", "device", "cluster", "block", "singlethread"];
const AMD_SCOPE_NAMES = ["", "agent", "cluster", "workgroup", "singlethread"];

/** Hands out each name once. */
export class UniqueNames {
  /** The last suffix that was tried for each name that is taken. */
  private readonly taken = new Map<string, number>();

  has(name: string): boolean {
    return this.taken.has(name);
  }

  claim(wanted: string): string {
    let name = wanted;
    let suffix = this.taken.get(wanted) ?? 0;
    while (this.taken.has(name)) name = `${wanted}.${++suffix}`;
    this.taken.set(name, 0).set(wanted, suffix);
    return name;
  }
}

/** Each after a space. */
export function attributesText(attributes: ParamAttributes | undefined, typeText: TypeText, copied = "byval"): string {
  if (attributes === undefined) return "";
  const { byval, align, extend, noalias, readonly, slotAlign, gridConstant } = attributes;
  const words = [extend, noalias && "noalias", readonly && "readonly", byval && `${copied}(${typeText(byval)})`];
  const more = [
    align && `align ${align}`,
    slotAlign && `alignstack(${slotAlign})`,
    gridConstant && '"nvvm.grid_constant"',
  ];
  return [...words, ...more].reduce<string>((text, word) => (word ? `${text} ${word}` : text), "");
}

/** It takes legal IR too, and nodes that were made after it was. */
export class FunctionPrinter {
  private readonly names = new Map<Node | Block, string>();
  private readonly unique = new UniqueNames();
  private readonly typeText: TypeText;
  private unnamed = 0;

  constructor(
    fn: Func,
    private readonly around = ALONE,
  ) {
    this.typeText = around.typeText;
    const all: (Node | Block)[] = [...fn.params];
    for (const block of fn.blocks) {
      all.push(block);
      for (const node of block.nodes) if (node.type !== voidType) all.push(node);
    }
    // Numbers must rise, and a name that was written comes before one that is made up.
    let last = -1;
    for (const item of all) {
      const { name } = item;
      if (typeof name === "number" && name > last) {
        last = name;
        this.names.set(item, `${name}`);
      } else if (typeof name === "string" && name !== "" && !this.unique.has(name)) this.nameOf(item);
    }
    for (const item of all) this.nameOf(item);
  }

  /** Without its `%`. */
  nameOf(item: Node | Block): string {
    return once(this.names, item, () => {
      const { name } = item;
      const wanted = name === "" ? `${"op" in item ? "t" : "b"}${this.unnamed++}` : name;
      return spelled(this.unique.claim(typeof wanted === "number" ? `_${wanted}` : wanted));
    });
  }

  /** As an operand, without its type. */
  value(operand: Node): string {
    const node = resolve(operand);
    return node.id === CONSTANT ? constantText(node, this.typeText) : `%${this.nameOf(node)}`;
  }

  /** One line, without indentation. */
  instruction(node: Node): string {
    const { op, flags, type } = node;
    if (node.id === CONSTANT || op === Op.Param) return this.typed(node);
    let text = this.operation(node);
    if (op === Op.Load && flags & Flag.Invariant) text += ", !invariant.load !{}";
    if (flags & Flag.Loose && type.scalar.kind === Kind.Float) text += ", !fpmath !{float 2.5}";
    for (const [name, flag] of ATOMIC_MARKS) if (flags & flag) text += `, ${name} !{}`;
    if (flags & Flag.NotPrivate) text += ", !noalias.addrspace !{i32 5, i32 6}";
    if (flags & Flag.NoUnroll) text += ', !llvm.loop !{!{!"llvm.loop.unroll.disable"}}';
    else if (flags & Flag.Unroll && hasTrait(op, Trait.Terminator))
      text += `, !llvm.loop !{!{!"llvm.loop.unroll.${unrolledBy(flags) ? `count", i32 ${unrolledBy(flags)}` : 'full"'}}}`;
    return type === voidType ? text : `${this.value(node)} = ${text}`;
  }

  private readonly typed = (node: Node): string => `${this.typeText(node.type)} ${this.value(node)}`;

  private label(block: Block | undefined): string {
    return block ? `%${this.nameOf(block)}` : "%?";
  }

  private operation(node: Node): string {
    const { op, type, args, block } = node;
    const { typed, typeText } = this;
    const target = (index: number) => `label ${this.label(block?.succs[index])}`;
    const form = INSTRUCTION_WORDS[op]?.form;
    if (form === Form.Binary || form === Form.Compare) {
      return `${operationHead(node)} ${typed(args[0])}, ${this.value(args[1])}`;
    }
    switch (op) {
      case Op.Load:
      case Op.Store:
      case Op.AtomicRMW:
      case Op.CmpXchg:
        return this.access(node);
      case Op.Fence:
        return `fence${this.atomicity(node)}`;
      case Op.Alloca: {
        const count = args.map((arg) => `, ${typed(arg)}`).join("");
        const space = type.space !== Space.Generic ? `, addrspace(${type.space})` : "";
        return `alloca ${typeText(node.aux as Type)}${count}, align ${alignmentOf(node.access)}${space}`;
      }
      case Op.Phi: {
        // In the order of the blocks, which is the one that reading gives.
        const preds = block?.preds ?? [];
        const order = args.map((_, i) => i).sort((a, b) => preds[a]?.id - preds[b]?.id);
        const pairs = order.map((i) => ` [ ${this.value(args[i])}, ${this.label(preds[i])} ]`);
        return `${operationHead(node)} ${typeText(type)}${pairs.join(",")}`;
      }
      case Op.Call: {
        const info = node.aux as CallInfo | undefined;
        const fixed = args.slice(1, 1 + (info?.fixedCount ?? 0)).map((arg) => typeText(arg.type));
        const stated = info?.fixedCount === undefined ? "" : `(${[...fixed, "..."].join(", ")}) `;
        return this.call(node, stated + this.value(args[0]), args.slice(1), info?.params, info?.result);
      }
      case Op.Asm: {
        const { template, constraints, sideEffects } = node.aux as InlineAsm;
        return this.call(
          node,
          `asm ${sideEffects ? "sideeffect " : ""}${quoted(template)}, ${quoted(constraints)}`,
          args,
        );
      }
      case Op.Unsupported:
        return this.call(node, `@${spelled(this.around.declare(`${UNSUPPORTED_PREFIX} ${node.aux}`, type, []))}`, []);
      case Op.Br:
        return `br ${target(0)}`;
      case Op.CondBr:
        return `br ${typed(args[0])}, ${target(0)}, ${target(1)}`;
      case Op.Switch: {
        const [head, ...cases] = args.map((arg, i) => `${typed(arg)}, ${target(i)}`);
        return `switch ${head} [ ${cases.map((text) => `${text} `).join("")}]`;
      }
      case Op.Ret:
        return `ret ${args.map(typed).join(", ") || "void"}`;
      case Op.Unreachable:
        return "unreachable";
    }
    if (op === Op.AddrSpaceCast && type.scalar.kind !== Kind.Pointer) {
      const operands = operationOperands(node, typeText, typed);
      return `addrspacecast ${VARIANT_NAMES[op]?.[node.imm]} ${operands}, addrspace(${spaceOf(node.access)})`;
    }
    if (form !== undefined || op === Op.AnyExt)
      return `${operationHead(node)} ${operationOperands(node, typeText, typed)}`;
    if (op === Op.Intrinsic && (node.aux as Intrinsic).name === "llvm.dagsel.va.arg")
      return `va_arg ${typed(args[0])}, ${typeText(type)}`;
    const call = intrinsicCall(node);
    if (call === undefined) return `${OP_NAMES[op]} ${typeText(type)} (${args.map(typed).join(", ")})`;
    return this.call(node, `@${this.around.declare(call.name, type, call.args)}`, call.args, call.params);
  }

  private call(
    node: Node,
    callee: string,
    args: readonly Node[],
    params: readonly ParamAttributes[] = [],
    result?: ParamAttributes,
  ): string {
    const { typeText } = this;
    const list = args.map((arg, i) => `${typeText(arg.type)}${attributesText(params[i], typeText)} ${this.value(arg)}`);
    if (callee.startsWith(`@${CONSTRAINED}`)) list.push('metadata !"round.dynamic"', 'metadata !"fpexcept.strict"');
    const head = `call${flagsText(node, FAST_MATH)}${attributesText(result, typeText)}`;
    return `${head} ${typeText(node.type)} ${callee}(${list.join(", ")})`;
  }

  private access(node: Node): string {
    const { op, args, access } = node;
    const isPlain = op === Op.Load || op === Op.Store;
    const words = [
      OP_NAMES[op],
      isPlain && orderingOf(access) !== Ordering.None && "atomic",
      node.flags & Flag.Volatile && "volatile",
      op === Op.AtomicRMW && VARIANT_NAMES[op]?.[node.imm],
      op === Op.Load && `${this.typeText(node.type)},`,
      args.map(this.typed).join(", "),
    ];
    const onFailure = op === Op.CmpXchg ? ` ${ORDERING_NAMES[node.imm]}` : "";
    const space = spaceOf(access) ? `, addrspace(${spaceOf(access)})` : "";
    return `${words.filter(Boolean).join(" ")}${this.atomicity(node)}${onFailure}, align ${alignmentOf(access)}${space}`;
  }

  private atomicity({ access }: Node): string {
    if (orderingOf(access) === Ordering.None) return "";
    const scope = scopeOf(access);
    const name = (this.around.isAmd ? AMD_SCOPE_NAMES : SCOPE_NAMES)[scope];
    return `${scope === Scope.System ? "" : ` syncscope("${name}")`} ${ORDERING_NAMES[orderingOf(access)]}`;
  }
}
