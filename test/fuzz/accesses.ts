// Loads, stores, copies and atomics within a thread's windows, and the ways that threads see each other's values.

import { i1, i8, i32, i64, intType, pointerType, ptr, Space, type Type, voidType } from "../../ir/core/types.js";
import { below, type Producer, resized, smallFloat } from "./arithmetic.js";
import { FLOATS, splat } from "./data.js";
import { VARIABLES_PER_TYPE } from "./plan.js";
import { CELL, CELL_ALIGNMENT, exactValue, generic, type Site, type Typed, wholeBytes } from "./scene.js";

const WARP = 32;
const WRITABLE = [Space.Global, Space.Shared, Space.Private, Space.Generic];
const READABLE = [...WRITABLE, Space.Constant];

const alignmentOf = (offset: number) => Math.min(offset & -offset || CELL_ALIGNMENT, CELL_ALIGNMENT);

/** The start of a window. The generic one is whichever a pointer variable holds. */
function windowIn({ scene, writer, random }: Site, spaces: readonly Space[]): Typed {
  const space = random.pick(spaces);
  if (space === Space.Generic) return [ptr, writer.read(scene.variable(ptr, random.below(VARIABLES_PER_TYPE)))];
  const window = scene.window(space);
  if (random.oneIn(3)) return [ptr, generic(writer, window)];
  if (window.type !== ptr || !random.oneIn(4)) return [window.type, writer.read(window)];
  return [pointerType(space), writer.emit(`addrspacecast ptr ${writer.read(window)} to ${pointerType(space)}`)];
}

interface Place {
  readonly pointer: Typed;
  readonly align: number;
}

/** Somewhere in the window with room for `size` bytes, aligned to `least` or more. */
function placeIn(site: Site, [type, start]: Typed, size: number, least = 1): Place {
  const { writer, random } = site;
  const step = Math.max(least, 1 << random.below(5));
  // Mostly near the start, so that accesses overlap.
  const room = Math.floor(Math.min(CELL - size, random.oneIn(3) ? CELL : 16) / step) + 1;
  const advance = (base: string, stride: number, index: string) =>
    writer.emit(
      `getelementptr ${random.flags("inbounds")}${stride > 1 ? `[${stride} x i8]` : "i8"}, ${type} ${base}, ${index}`,
    );
  const place = (address: string, known: number) => ({
    pointer: [type, address] as const,
    align: random.oneIn(4) ? Math.max(least, known >> random.below(5)) : known,
  });
  const fixed = random.below(room);
  if (random.oneIn(2))
    return place(fixed ? advance(start, 1, `i64 ${fixed * step}`) : start, alignmentOf(fixed * step));
  const indexType = intType(random.pick([8, 16, 32, 32, 64]));
  const index = below(site, indexType, room - fixed);
  const forms = [
    () => advance(advance(start, step, `${indexType} ${index}`), step, `i32 ${fixed}`),
    () =>
      advance(
        start,
        step,
        `${indexType} ${writer.emit(`add ${random.flags("nuw nsw")}${indexType} ${index}, ${fixed}`)}`,
      ),
    () =>
      advance(
        advance(start, step, `i32 ${room - 1}`),
        step,
        `${indexType} ${writer.emit(`sub ${indexType} 0, ${index}`)}`,
      ),
    () => {
      // The sum wraps in the index's type, and only then is extended.
      const far = writer.emit(
        `add ${indexType} ${index}, ${splat(indexType, (1n << BigInt(indexType.bits - 1)) - 1n)}`,
      );
      const back = writer.emit(`add ${indexType} ${far}, ${splat(indexType, (1n << BigInt(indexType.bits - 1)) + 1n)}`);
      return advance(start, step, `i64 ${resized(site, indexType, back, i64, random.word("zext sext"))}`);
    },
    () => {
      const bytes = writer.emit(`mul i64 ${resized(site, indexType, index, i64)}, ${step}`);
      const sum = writer.emit(`add i64 ${writer.emit(`ptrtoint ${type} ${start} to i64`)}, ${bytes}`);
      return writer.emit(`inttoptr i64 ${sum} to ${type}`);
    },
    () => {
      const both = writer.emit(`getelementptr [${step} x i8], ${type} ${start}, <2 x i32> <i32 0, i32 ${fixed}>`);
      return writer.emit(`extractelement <2 x ${type}> ${both}, i32 ${below(site, i32, 2)}`);
    },
  ];
  return place(random.pick(forms)(), step);
}

const spelled = ({ pointer, align }: Place) => `${pointer.join(" ")}, align ${align}`;
const volatility = ({ random }: Site) => (random.oneIn(8) ? "volatile " : "");

/** Loading such a type is defined only where one was stored, so that is done first, and the bytes are set afterwards. */
function throughMemory(site: Site, type: Type): string {
  const { writer } = site;
  const value = site.value(type);
  const bytes = wholeBytes(type);
  const place = spelled(placeIn(site, windowIn(site, WRITABLE), bytes.bits / 8));
  writer.run(`store ${volatility(site)}${type} ${value}, ${place}`);
  const loaded = writer.emit(`load ${volatility(site)}${type}, ${place}`);
  writer.run(`store ${bytes} 0, ${place}`);
  return loaded;
}

const load: Producer = (site, type) => {
  if (type.bits % 8) return throughMemory(site, type);
  const place = placeIn(site, windowIn(site, READABLE), type.bits / 8);
  return site.writer.emit(`load ${volatility(site)}${type}, ${spelled(place)}`);
};

export function store(site: Site): void {
  const { scene, writer, random } = site;
  const type = wholeBytes(random.pick([...scene.plan.types, intType(8 << random.below(4))]));
  const value = exactValue(site, type);
  writer.run(
    `store ${volatility(site)}${type} ${value}, ${spelled(placeIn(site, windowIn(site, WRITABLE), type.bits / 8))}`,
  );
}

export function transfer(site: Site): void {
  const { scene, random } = site;
  const name = random.word("memcpy memmove memset");
  const most = random.oneIn(2) ? random.below(CELL + 1) : 1 << random.below(6);
  const sizeType = random.pick([i32, i64]);
  const size: Typed = [sizeType, random.oneIn(3) ? below(site, sizeType, most + 1) : `${most}`];
  // The two sides of a memcpy must not overlap.
  const space = random.pick(WRITABLE.filter((each) => name !== "memcpy" || each !== Space.Generic));
  const others = READABLE.filter((each) => name !== "memcpy" || (each !== space && each !== Space.Generic));
  const to = placeIn(site, windowIn(site, [space]), most);
  const from: Place =
    name === "memset" ? { pointer: [i8, site.value(i8)], align: 1 } : placeIn(site, windowIn(site, others), most);
  scene.copy(site.writer, to.pointer, from.pointer, size, name, [to.align, from.align]);
}

export function dump(site: Site): void {
  const { scene, writer } = site;
  const from = windowIn(site, [Space.Shared, Space.Private]);
  scene.copy(writer, [scene.bufferType, scene.output(writer)], from, [i32, `${CELL}`], "memcpy", [
    CELL_ALIGNMENT,
    CELL_ALIGNMENT,
  ]);
}

export function repoint(site: Site): void {
  const { scene, writer, random } = site;
  const pointer = () => {
    const [type, value] = windowIn(site, WRITABLE);
    return type === ptr ? value : writer.emit(`addrspacecast ${type} ${value} to ptr`);
  };
  const value = random.oneIn(2)
    ? pointer()
    : writer.emit(`select i1 ${site.value(i1)}, ptr ${pointer()}, ptr ${pointer()}`);
  writer.write(scene.variable(ptr, random.below(VARIABLES_PER_TYPE)), value);
}

const nullTest: Producer = (site, type) => {
  const { writer } = site;
  if (type !== i1) return undefined;
  const [from, start] = windowIn(site, READABLE);
  const chosen = writer.emit(`select i1 ${site.value(i1)}, ${from} ${start}, ${from} null`);
  return writer.emit(
    `icmp eq ptr ${from === ptr ? chosen : writer.emit(`addrspacecast ${from} ${chosen} to ptr`)}, null`,
  );
};

function ordering({ random }: Site, orderings = "monotonic monotonic acquire release acq_rel seq_cst"): string {
  return random.pick(["", 'syncscope("block") ', 'syncscope("device") ']) + random.word(orderings);
}

const COMMUTING = "add sub and or xor max min umax umin";

/** No GPU has an atomic for a generic pointer to private memory, so that is reached only in its own space. */
function atomicWindow(site: Site): Typed {
  if (!site.random.oneIn(5)) return windowIn(site, [Space.Global, Space.Shared]);
  const [type, start] = windowIn(site, [Space.Private]);
  const own = pointerType(Space.Private);
  return [own, type === own ? start : site.writer.emit(`addrspacecast ptr ${start} to ${own}`)];
}

/** On the thread's own memory, where any op has one result. */
export function atomic(site: Site): void {
  const { scene, writer, random } = site;
  const isFloating = random.oneIn(4);
  const type = isFloating ? random.pick(FLOATS) : intType(8 << random.below(4));
  const size = type.bits / 8;
  const pointer = placeIn(site, atomicWindow(site), size, size).pointer.join(" ");
  const modify = (ops: string, value: string) =>
    writer.emit(`atomicrmw ${random.word(ops)} ${pointer}, ${type} ${value} ${ordering(site)}, align ${size}`);
  const forms = [
    () => modify(COMMUTING, site.value(type)),
    () => modify("xchg nand uinc_wrap udec_wrap usub_cond usub_sat", site.value(type)),
    () => {
      const present = writer.emit(
        `load atomic ${type}, ${pointer} ${ordering(site, "monotonic acquire seq_cst")}, align ${size}`,
      );
      const expected = writer.emit(`select i1 ${site.value(i1)}, ${type} ${present}, ${type} ${site.value(type)}`);
      const both = writer.emit(
        `cmpxchg ${pointer}, ${type} ${expected}, ${type} ${site.value(type)} ${ordering(site)} monotonic, align ${size}`,
      );
      writer.write(scene.variable(i1, 0), writer.emit(`extractvalue { ${type}, i1 } ${both}, 1`));
      return writer.emit(`extractvalue { ${type}, i1 } ${both}, 0`);
    },
  ];
  const floating = () => {
    const [first, second] = [smallFloat(site, type), smallFloat(site, type)];
    writer.run(
      `store atomic ${type} ${first}, ${pointer} ${ordering(site, "monotonic release seq_cst")}, align ${size}`,
    );
    return modify("xchg fadd fsub fmax fmin fmaximum fminimum", second);
  };
  writer.write(scene.variable(type, random.below(VARIABLES_PER_TYPE)), isFloating ? floating() : random.pick(forms)());
  if (random.oneIn(8)) writer.run(`fence ${ordering(site, "acquire release acq_rel seq_cst")}`);
}

/** All threads apply one op to a few neighbouring values, and ignore what was there. */
export function tally(site: Site): void {
  const { scene, writer, random } = site;
  const type = intType(8 << random.below(4));
  const { bufferType } = scene;
  const slot = scene.output(writer, scene.buffer("out"));
  const address = writer.emit(`getelementptr ${type}, ${bufferType} ${slot}, i32 ${below(site, i32, 4)}`);
  writer.emit(
    `atomicrmw ${random.word(COMMUTING)} ${bufferType} ${address}, ${type} ${site.value(type)} ${ordering(site)}`,
  );
}

/** Reads another thread's window between two barriers. */
const exchange: Producer = (site, type) => {
  const { scene, writer, random } = site;
  if (!site.uniform || type.bits % 8) return undefined;
  const [pointer, own] = windowIn(site, [Space.Shared, Space.Shared, Space.Global]);
  const thread = writer.read(scene.threadId);
  const distance = writer.emit(
    `sub i32 ${writer.emit(`xor i32 ${thread}, ${random.below(scene.shape.block)}`)}, ${thread}`,
  );
  const theirs = writer.emit(`getelementptr [${CELL} x i8], ${pointer} ${own}, i32 ${distance}`);
  const place = placeIn(site, [pointer, theirs], type.bits / 8);
  const barrier = () => scene.intrinsic(writer, "nvvm.barrier.cta.sync.aligned.all", [], voidType, [[i32, "0"]]);
  barrier();
  const value = writer.emit(`load ${type}, ${spelled(place)}`);
  barrier();
  return value;
};

const warpOperation: Producer = (site, type) => {
  const { scene, writer, random } = site;
  if (!site.uniform || (type !== i1 && type !== i32)) return undefined;
  const everyone: Typed = [i32, "-1"];
  if (type === i1 || random.oneIn(4)) {
    const name = `nvvm.vote.${type === i1 ? random.word("all any uni") : "ballot"}.sync`;
    return scene.intrinsic(writer, name, [], type, [everyone, [i1, site.value(i1)]]);
  }
  const mode = random.word("idx up down bfly");
  const clamp = ((WARP - random.pick([32, 32, 16, 4])) << 8) | (mode === "up" ? 0 : 31);
  const args = [site.value(i32), below(site, i32, WARP), `${clamp}`].map((value): Typed => [i32, value]);
  return scene.intrinsic(writer, `nvvm.shfl.sync.${mode}`, [i32], i32, [everyone, ...args]);
};

export const ACCESSES: readonly Producer[] = [load, load, nullTest, exchange, warpOperation];
