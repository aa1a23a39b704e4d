// printf on AMDGPU, for a module that doesn't bring ROCm's own. A wave takes a packet from the runtime's hostcall buffer,
// fills a row of eight words for each lane, rings the host, and waits for its answer. A row's first word describes it, and a
// message is the rest of its rows: a word for the stream, the format, and the arguments, with each string in place.

import { codeObjectVersionOf } from "../core/code-object.js";
import type { Func, Module } from "../core/module.js";
import { ptr, Space } from "../core/types.js";
import { parseText } from "../text/parser.js";
import { linkModule } from "./link.js";

const NAMES = /^(v?printf|__ockl_f?printf_(begin|std(out|err)_begin|append_args|append_string_n))$/;

export const isMissingPrinter = ({ name, blocks }: Func) => blocks.length === 0 && NAMES.test(name);

/** `eventBits` is how much of an event's number the processor's interrupt holds. */
export function linkPrintf(module: Module, eventBits = 24): void {
  const format = module.functions.find(({ name }) => name === "printf")?.params[0]?.type ?? ptr;
  const isOpenCl = format.space === Space.Constant;
  const text = `target datalayout = "${module.layout.text}"
    ${hostcall(codeObjectVersionOf(module) < 5 ? 24 : 80, eventBits)}
    ${MESSAGES}
    ${["printf", "fprintf"].map(appenders).join("")}
    ${FORMATTER}
    define i32 @printf(${format} %format, ...) noinline {
      %list = alloca ptr
      call void @llvm.va_start(ptr %list)
      %args = load ptr, ptr %list
      %text = ${format === ptr ? "getelementptr i8, ptr %format" : `addrspacecast ${format} %format to ptr`}
      %counts = call {i32, i32} @print(ptr %text, ptr %args, i64 ${module.layout.isAmdgpu ? 0 : 4})
      %characters = extractvalue {i32, i32} %counts, 0
      ret i32 ${isOpenCl ? 0 : "%characters"}
    }`;
  const library = parseText({ file: "<printf>", text }, true);
  // So that they may join a caller of any denormal mode.
  for (const fn of library.functions) fn.attributes = new Map([...fn.attributes, ["denormal-fp-math", "dynamic"]]);
  linkModule(module, library);
  for (const fn of module.functions)
    fn.attributes = new Map([...fn.attributes].filter(([name]) => name !== "amdgpu-no-hostcall-ptr"));
}

const G = "ptr addrspace(1)";
const at = (base: string, bytes: number | string) => `getelementptr i8, ${G} %${base}, i64 ${bytes}`;

/** The buffer's two stacks are linked through the packets' headers. A packet's number has a count of its uses above it. */
const hostcall = (hiddenOffset: number, eventBits: number) => `
  define internal ${G} @part(${G} %buffer, i64 %field, i64 %size, i64 %packet) {
    %array.at = ${at("buffer", "%field")}
    %array = load ${G}, ${G} %array.at
    %mask.at = ${at("buffer", 40)}
    %mask = load i64, ${G} %mask.at
    %index = and i64 %packet, %mask
    %offset = mul i64 %index, %size
    %part = ${at("array", "%offset")}
    ret ${G} %part
  }
  define internal i64 @pop(${G} %buffer) {
    %top.at = ${at("buffer", 24)}
    br label %try
  try:
    %top = load atomic i64, ${G} %top.at acquire, align 8
    %header = call ${G} @part(${G} %buffer, i64 0, i64 24, i64 %top)
    %below = load atomic i64, ${G} %header monotonic, align 8
    %outcome = cmpxchg ${G} %top.at, i64 %top, i64 %below acquire monotonic
    %won = extractvalue {i64, i1} %outcome, 1
    br i1 %won, label %done, label %try
  done:
    ret i64 %top
  }
  define internal void @push(${G} %buffer, i64 %stack, ${G} %header, i64 %packet) {
    %top.at = ${at("buffer", "%stack")}
    br label %try
  try:
    %top = load atomic i64, ${G} %top.at monotonic, align 8
    store i64 %top, ${G} %header
    %outcome = cmpxchg ${G} %top.at, i64 %top, i64 %packet release monotonic
    %won = extractvalue {i64, i1} %outcome, 1
    br i1 %won, label %done, label %try
  done:
    ret void
  }
  define internal void @ring(${G} %buffer) {
    %signal.at = ${at("buffer", 16)}
    %signal = load ${G}, ${G} %signal.at
    %value.at = ${at("signal", 8)}
    atomicrmw add ${G} %value.at, i64 1 release
    %mailbox.at = ${at("signal", 16)}
    %mailbox = load ${G}, ${G} %mailbox.at
    %polls = icmp eq ${G} %mailbox, null
    br i1 %polls, label %done, label %interrupt
  interrupt:
    %event.at = ${at("signal", 24)}
    %event = load i32, ${G} %event.at
    %wide = zext i32 %event to i64
    store atomic i64 %wide, ${G} %mailbox release, align 8
    %short = and i32 %event, ${2 ** eventBits - 1}
    call void @llvm.amdgcn.s.sendmsg(i32 1, i32 %short)
    br label %done
  done:
    ret void
  }
  define internal i64 @hostcall(i64 %description, <7 x i64> %words) noinline {
  entry:
    %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
    %buffer.at = getelementptr i8, ptr addrspace(4) %hidden, i64 ${hiddenOffset}
    %buffer = load ${G}, ptr addrspace(4) %buffer.at
    %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
    %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
    %lanes = call i64 @llvm.amdgcn.ballot.i64(i1 true)
    %place = zext i32 %lane to i64
    %first = call i64 @llvm.cttz.i64(i64 %lanes, i1 true)
    %leads = icmp eq i64 %place, %first
    br i1 %leads, label %take, label %fill
  take:
    %taken = call i64 @pop(${G} %buffer)
    br label %fill
  fill:
    %own = phi i64 [%taken, %take], [0, %entry]
    %packet = call i64 @llvm.amdgcn.readfirstlane.i64(i64 %own)
    %header = call ${G} @part(${G} %buffer, i64 0, i64 24, i64 %packet)
    %rows = call ${G} @part(${G} %buffer, i64 8, i64 4096, i64 %packet)
    %row = getelementptr [8 x i64], ${G} %rows, i64 %place
    store i64 %description, ${G} %row
    %words.at = ${at("row", 8)}
    store <7 x i64> %words, ${G} %words.at, align 8
    call void @llvm.amdgcn.wave.barrier()
    br i1 %leads, label %send, label %read
  send:
    %lanes.at = ${at("header", 8)}
    store i64 %lanes, ${G} %lanes.at
    %service.at = ${at("header", 16)}
    store i32 2, ${G} %service.at
    %busy.at = ${at("header", 20)}
    store i32 1, ${G} %busy.at
    call void @push(${G} %buffer, i64 32, ${G} %header, i64 %packet)
    call void @ring(${G} %buffer)
    br label %wait
  wait:
    call void @llvm.amdgcn.s.sleep(i32 1)
    %control = load atomic i32, ${G} %busy.at acquire, align 4
    %busy = trunc i32 %control to i1
    br i1 %busy, label %wait, label %read
  read:
    call void @llvm.amdgcn.wave.barrier()
    %answer = load volatile i64, ${G} %row
    call void @llvm.amdgcn.wave.barrier()
    br i1 %leads, label %free, label %done
  free:
    %mask.at = ${at("buffer", 40)}
    %mask = load i64, ${G} %mask.at
    %once = add i64 %mask, 1
    %again = add i64 %packet, %once
    %wraps = icmp eq i64 %again, 0
    %renewed = select i1 %wraps, i64 %once, i64 %again
    call void @push(${G} %buffer, i64 24, ${G} %header, i64 %renewed)
    br label %done
  done:
    ret i64 %answer
  }`;

/**
 * A description has a bit for a message's start, one for its end, the count of words from bit 5, and the message's number
 * from bit 8. A %Message gathers words until it has a row.
 */
const MESSAGES = `
  %Message = type {i64, i32, [7 x i64]}
  define internal i64 @send(i64 %old, i32 %count, i32 %last, <7 x i64> %words) {
    %bare = and i64 %old, -227
    %ends = icmp ne i32 %last, 0
    %end = select i1 %ends, i32 2, i32 0
    %length = shl i32 %count, 5
    %fields = or i32 %length, %end
    %wide = zext i32 %fields to i64
    %description = or i64 %bare, %wide
    %answer = call i64 @hostcall(i64 %description, <7 x i64> %words)
    ret i64 %answer
  }
  define internal i64 @flush(ptr %message, i32 %last) {
    %count.at = getelementptr %Message, ptr %message, i32 0, i32 1
    %words.at = getelementptr %Message, ptr %message, i32 0, i32 2
    %old = load i64, ptr %message
    %count = load i32, ptr %count.at
    %words = load <7 x i64>, ptr %words.at, align 8
    %answer = call i64 @send(i64 %old, i32 %count, i32 %last, <7 x i64> %words)
    store i64 %answer, ptr %message
    store i32 0, ptr %count.at
    ret i64 %answer
  }
  define internal void @put(ptr %message, i64 %word) {
    %count.at = getelementptr %Message, ptr %message, i32 0, i32 1
    %had = load i32, ptr %count.at
    %full = icmp eq i32 %had, 7
    br i1 %full, label %flush, label %add
  flush:
    call i64 @flush(ptr %message, i32 0)
    br label %add
  add:
    %count = load i32, ptr %count.at
    %word.at = getelementptr %Message, ptr %message, i32 0, i32 2, i32 %count
    store i64 %word, ptr %word.at
    %more = add i32 %count, 1
    store i32 %more, ptr %count.at
    ret void
  }
  define internal void @put_string(ptr %message, ptr %text) noinline {
  entry:
    %none = icmp eq ptr %text, null
    br i1 %none, label %put, label %read
  read:
    %index = phi i64 [0, %entry], [%next, %read], [%resume, %put]
    %before = phi i64 [0, %entry], [%word, %read], [0, %put]
    %byte.at = getelementptr i8, ptr %text, i64 %index
    %byte = load i8, ptr %byte.at
    %wide = zext i8 %byte to i64
    %bits = shl i64 %index, 3
    %shift = and i64 %bits, 56
    %placed = shl i64 %wide, %shift
    %word = or i64 %before, %placed
    %next = add i64 %index, 1
    %ended = icmp eq i8 %byte, 0
    %full = icmp eq i64 %shift, 56
    %ready = or i1 %ended, %full
    br i1 %ready, label %put, label %read
  put:
    %whole = phi i64 [0, %entry], [%word, %read]
    %last = phi i1 [true, %entry], [%ended, %read]
    %resume = phi i64 [0, %entry], [%next, %read]
    call void @put(ptr %message, i64 %whole)
    br i1 %last, label %done, label %read
  done:
    ret void
  }
  ${["printf_begin(i64 %version)", "fprintf_stdout_begin()", "fprintf_stderr_begin()"]
    .map(
      (head) => `define i64 @__ockl_${head} {
        %words = insertelement <7 x i64> zeroinitializer, i64 ${Number(head.includes("stderr"))}, i32 0
        %answer = call i64 @send(i64 1, i32 1, i32 0, <7 x i64> %words)
        ret i64 %answer
      }`,
    )
    .join("\n")}`;

const SEVEN = [0, 1, 2, 3, 4, 5, 6];

/** What clang calls for HIP's printf. */
const appenders = (stem: string) => `
  define i64 @__ockl_${stem}_append_args(i64 %old, i32 %count, ${SEVEN.map((i) => `i64 %a${i}`)}, i32 %last) {
    ${SEVEN.map((i) => `%w${i} = insertelement <7 x i64> ${i ? `%w${i - 1}` : "poison"}, i64 %a${i}, i32 ${i}`).join("\n")}
    %answer = call i64 @send(i64 %old, i32 %count, i32 %last, <7 x i64> %w6)
    ret i64 %answer
  }
  define i64 @__ockl_${stem}_append_string_n(i64 %old, ptr %text, i64 %length, i32 %last) noinline {
    %message = alloca %Message
    store %Message zeroinitializer, ptr %message
    store i64 %old, ptr %message
    call void @put_string(ptr %message, ptr %text)
    %answer = call i64 @flush(ptr %message, i32 %last)
    ret i64 %answer
  }`;

const cases = (letters: string, label: string) =>
  [...letters].map((letter) => `i8 ${letter.charCodeAt(0)}, label %${label}`).join(" ");

/**
 * The format says how large each argument is. One of 8 bytes starts where its offset has none of `misalignment`. It gives
 * the characters printed and the arguments read.
 */
const FORMATTER = `
  define internal {i32, i32} @print(ptr %format, ptr %args, i64 %misalignment) {
  entry:
    %message = alloca %Message
    %index.at = alloca i64
    %offset.at = alloca i64
    %count.at = alloca i32
    %long.at = alloca i1
    store %Message {i64 1, i32 1, [7 x i64] zeroinitializer}, ptr %message
    store i64 0, ptr %index.at
    store i64 0, ptr %offset.at
    store i32 0, ptr %count.at
    call void @put_string(ptr %message, ptr %format)
    br label %text
  text:
    store i1 false, ptr %long.at
    %plain = call i8 @next(ptr %format, ptr %index.at)
    switch i8 %plain, label %text [i8 0, label %done ${cases("%", "conversion")}]
  conversion:
    %letter = call i8 @next(ptr %format, ptr %index.at)
    switch i8 %letter, label %conversion [i8 0, label %done ${cases("%", "text")} ${cases("ljzt", "long")}
      ${cases("diouxXc", "integer")} ${cases("*", "argument")} ${cases("fFeEgGaAps", "argument")}]
  long:
    store i1 true, ptr %long.at
    br label %conversion
  integer:
    %is.long = load i1, ptr %long.at
    br label %read
  argument:
    %is.value = icmp ne i8 %letter, 42
    br label %read
  read:
    %is.wide = phi i1 [%is.long, %integer], [%is.value, %argument]
    %count = load i32, ptr %count.at
    %more = add i32 %count, 1
    store i32 %more, ptr %count.at
    %end = load i64, ptr %offset.at
    %odd = and i64 %end, %misalignment
    %padding = select i1 %is.wide, i64 %odd, i64 0
    %offset = add i64 %end, %padding
    %size = select i1 %is.wide, i64 8, i64 4
    %after = add i64 %offset, %size
    store i64 %after, ptr %offset.at
    %value.at = getelementptr i8, ptr %args, i64 %offset
    br i1 %is.wide, label %wide, label %narrow
  narrow:
    %word = load i32, ptr %value.at
    %extended = zext i32 %word to i64
    br label %number
  wide:
    %pair = load i64, ptr %value.at, align 4
    %is.string = icmp eq i8 %letter, 115
    br i1 %is.string, label %string, label %number
  string:
    %characters = inttoptr i64 %pair to ptr
    call void @put_string(ptr %message, ptr %characters)
    br label %text
  number:
    %value = phi i64 [%extended, %narrow], [%pair, %wide]
    call void @put(ptr %message, i64 %value)
    %is.star = icmp eq i8 %letter, 42
    br i1 %is.star, label %conversion, label %text
  done:
    %answer = call i64 @flush(ptr %message, i32 1)
    %printed = trunc i64 %answer to i32
    %arguments = load i32, ptr %count.at
    %half = insertvalue {i32, i32} poison, i32 %printed, 0
    %both = insertvalue {i32, i32} %half, i32 %arguments, 1
    ret {i32, i32} %both
  }
  define internal i8 @next(ptr %text, ptr %index.at) {
    %index = load i64, ptr %index.at
    %after = add i64 %index, 1
    store i64 %after, ptr %index.at
    %letter.at = getelementptr i8, ptr %text, i64 %index
    %letter = load i8, ptr %letter.at
    ret i8 %letter
  }
  define i32 @vprintf(ptr %format, ptr %args) noinline {
    %counts = call {i32, i32} @print(ptr %format, ptr %args, i64 4)
    %arguments = extractvalue {i32, i32} %counts, 1
    ret i32 %arguments
  }`;
