// Variables and control flow: structured forms, and the blocks that they are made of.

import { isConstant, isValue, signedValue } from "../core/constants.js";
import { Flag, MAX_UNROLL_COUNT, unrollHint } from "../core/flags.js";
import { Block as IrBlock, type Node } from "../core/module.js";
import { Op } from "../core/ops.js";
import { type Type as IrType, i1, i32, Kind, voidType } from "../core/types.js";
import { IntCondition } from "../core/variants.js";
import type { Location } from "../support/diagnostics.js";
import { type Body, isPlain } from "./body.js";
import { type IntegerLane, publicType, type Type } from "./types.js";
import type { Operand, Value } from "./values.js";

declare const opaque: unique symbol;

export interface Block {
  readonly [opaque]: "block";
}

export interface Loop {
  readonly [opaque]: "loop";
}

export interface Variable<Lane extends string = string> {
  readonly type: Type<Lane>;
  get(): Value<Lane>;
  set(value: Operand<Lane>): void;
}

interface Unrolled {
  /** `true` unrolls a constant count whole, a number repeats the body so often in each turn, and `false` keeps the loop rolled. */
  readonly unroll?: boolean | number;
}

interface Range<Lane extends string> extends Unrolled {
  /** 0 by default. */
  readonly from?: Operand<Lane>;
  /** The counter stops short of it. */
  readonly to: Operand<Lane>;
  /** 1 by default. Only a constant may be negative, and then the loop counts down. */
  readonly step?: Operand<Lane>;
}

export interface Control {
  /** Gives what `build` makes this place in the user's source. */
  at<Result>(location: Location | undefined, build: () => Result): Result;
  variable<L extends string>(type: Type<L>, initial: Operand<NoInfer<L>>, name?: string): Variable<L>;
  if(condition: Operand<"i1">, then: () => void, otherwise?: () => void): void;
  /** `next` follows each turn, also after a `continue`. */
  while(condition: () => Operand<"i1">, body: (loop: Loop) => void, next?: () => void, options?: Unrolled): void;
  /** Counts in signed integers: i32, if the range has only plain numbers. */
  for<L extends IntegerLane = "i32">(range: Range<L>, body: (counter: Value<L>, loop: Loop) => void): void;
  /** Of the innermost loop by default. */
  break(loop?: Loop): void;
  continue(loop?: Loop): void;
  return(value?: Operand): void;
  /** A promise that control never gets here. */
  unreachable(): void;

  /** A block to branch to. It is empty until `begin`. */
  block(name?: string): Block;
  /** Builds in that block from now on. The one before it must have ended. */
  begin(block: Block): void;
  jump(to: Block): void;
  branch(condition: Operand<"i1">, whenTrue: Block, whenFalse: Block): void;
  switch(value: Value<IntegerLane>, cases: readonly (readonly [number | bigint, Block])[], otherwise: Block): void;
}

interface OpenLoop {
  readonly exit: IrBlock;
  readonly next: IrBlock;
}

const newBlock = (name: string) => new IrBlock(-1, name);

export function control(body: Body): Control {
  const loops: OpenLoop[] = [];
  const userBlocks = new Set<unknown>();
  const jump = (to: IrBlock) => body.terminate(Op.Br, [], [to]);

  function ownBlock(given: Block): IrBlock {
    if (!(given instanceof IrBlock)) return body.needs("a block", given);
    return userBlocks.has(given) ? given : body.fail(`can't use the block '${given.name}' of another function`);
  }

  function loopOf(given: Loop | undefined): OpenLoop {
    const loop = given === undefined ? loops.at(-1) : loops.find((open: unknown) => open === given);
    return loop ?? body.fail(`is not inside ${given === undefined ? "a" : "that"} loop`);
  }

  function fallInto(block: IrBlock): void {
    if (body.endedBy === undefined) jump(block);
  }

  /** Goes on in the block, if anything leads there. */
  function resume(block: IrBlock): boolean {
    if (block.preds.length > 0) body.begin(block);
    else body.endedBy = body.name;
    return body.endedBy === undefined;
  }

  function variable<L extends string>(type: IrType, initial: unknown, name: string): Variable<L> {
    const first = body.operand(type, initial);
    const local = body.addVariable(type, name);
    const placed = { owner: body, block: body.block, description: name ? `the variable '${name}'` : "a variable" };
    local.write(body.block, first);
    return {
      type: publicType(type),
      get: body.method("get", () => {
        body.checkUse(placed);
        return body.result<L>(local.read(body.block));
      }),
      set: body.method("set", (value) => {
        body.checkUse(placed);
        local.write(body.block, body.operand(type, value));
      }),
      ...{ description: `${placed.description}; 'get' gives its value` },
    };
  }

  function loop(
    condition: () => unknown,
    build: (loop: Loop) => void,
    step: (() => void) | undefined,
    unroll?: boolean | number,
  ): void {
    const hint =
      unroll === undefined
        ? 0
        : unrollHint(
            typeof unroll === "boolean"
              ? Number(!unroll)
              : body.count(unroll, "true, false or a count", 1, MAX_UNROLL_COUNT),
          );
    const [head, turn, exit] = ["loop", "body", "done"].map(newBlock);
    const open = { exit, next: step ? newBlock("next") : head };
    jump(head);
    body.begin(head);
    const test = body.operand(i1, body.run(condition));
    // Only a `break` leaves an endless loop, so a function may end in one.
    if (isValue(test, -1)) jump(turn);
    else body.terminate(Op.CondBr, [test], [turn, exit]);
    body.begin(turn);
    loops.push(open);
    body.run(build, open as unknown as Loop);
    loops.pop();
    fallInto(open.next);
    if (step && resume(open.next)) {
      body.run(step);
      fallInto(head);
    }
    for (const latch of head.preds.slice(1)) latch.terminator.flags |= hint;
    resume(exit);
  }

  function rangeOf(range: Range<string>): Node[] {
    const { from = 0, to, step = 1 } = body.options(range, "from", "to", "step", "unroll");
    const given = [from, to, step];
    const nodes = given.every(isPlain) ? given.map((each) => body.operand(i32, each)) : body.alike(given);
    const { type } = nodes[0];
    if (type.kind !== Kind.Int) body.fail(`counts in integers, not in '${type}'`);
    for (const each of given) {
      const node = body.operand(type, each);
      if (isPlain(each) && Number(each) > 0 && signedValue(node) < 0n)
        body.fail(`can't count to ${each} in a signed '${type}'`);
    }
    return isValue(nodes[2], 0) ? body.fail("would never end with a step of 0") : nodes;
  }

  return {
    at(location, build) {
      const outer = body.location;
      body.location = body.place(location) ?? outer;
      try {
        return body.run(build);
      } finally {
        body.location = outer;
      }
    },

    variable: (type, initial, name = "") => variable(body.type(type), initial, body.text(name, "the name")),

    if(condition, then, otherwise) {
      const [yes, no, join] = ["then", "else", "endif"].map(newBlock);
      body.terminate(Op.CondBr, [body.operand(i1, condition)], [yes, otherwise === undefined ? join : no]);
      for (const [block, build] of [
        [yes, then] as const,
        ...(otherwise === undefined ? [] : [[no, otherwise] as const]),
      ]) {
        body.begin(block);
        body.run(build);
        fallInto(join);
      }
      resume(join);
    },

    while: (condition, build, next, options) => loop(condition, build, next, body.options(options, "unroll").unroll),

    for<L extends IntegerLane>(range: Range<L>, build: (counter: Value<L>, loop: Loop) => void) {
      const [from, to, step] = rangeOf(range);
      const { type } = from;
      const countsDown = isConstant(step) && signedValue(step) < 0n;
      const imm = countsDown ? IntCondition.Sgt : IntCondition.Slt;
      const counter = variable<L>(type, from, "i");
      const now = () => body.value(counter.get());
      loop(
        () => body.emit(Op.ICmp, i1, [now(), to], { imm }),
        (open) => body.run(build, counter.get(), open),
        () => counter.set(body.make<L>(Op.Add, type, [now(), step], { flags: Flag.Nsw })),
        range.unroll,
      );
    },

    break: (given) => jump(loopOf(given).exit),
    continue: (given) => jump(loopOf(given).next),

    return(value) {
      const { result, name } = body.fn;
      if ((value === undefined) !== (result === voidType)) {
        body.fail(
          value === undefined ? `needs a value of type '${result}'` : `can't give a value: '${name}' has no result`,
        );
      }
      body.terminate(Op.Ret, value === undefined ? [] : [body.operand(result, value)]);
    },

    unreachable: () => body.terminate(Op.Unreachable, []),

    block(name = "block") {
      const block = newBlock(body.text(name, "the name"));
      userBlocks.add(block);
      return block as unknown as Block;
    },

    begin: (block) => body.begin(ownBlock(block)),
    jump: (to) => jump(ownBlock(to)),
    branch: (condition, whenTrue, whenFalse) =>
      body.terminate(Op.CondBr, [body.operand(i1, condition)], [whenTrue, whenFalse].map(ownBlock)),

    switch(value, cases, otherwise) {
      const chosen = body.value(value);
      const pairs = body.list(cases, "cases").map((each) => body.list(each, "a number and a block") as typeof each);
      const keys = pairs.map(([key]) => body.operand(chosen.type, key));
      body.terminate(Op.Switch, [chosen, ...keys], [otherwise, ...pairs.map(([, block]) => block)].map(ownBlock));
    },
  };
}
