// Programs with calls that stay calls. A body makes %r of %t, the thread's number in a grid of 2 by 2 blocks of 10 by 4 by 2.

export const HEAD = `target datalayout = "e-p:64:64-p1:64:64-p3:32:32-p4:64:64-p5:32:32-i64:64-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"
`;

const each = (count: number, line: (index: number) => string, between = "\n") =>
  Array.from({ length: count }, (_, index) => line(index)).join(between);

const number = (name: string) => `
  ${each(3, (i) => `%id${i} = call i32 @llvm.amdgcn.workitem.id.${"xyz"[i]}()`)}
  ${each(2, (i) => `%id${i + 3} = call i32 @llvm.amdgcn.workgroup.id.${"xy"[i]}()`)}
  ${each(5, (i) => `%scaled${i} = mul i32 %id${i}, ${[1, 10, 40, 80, 160][i]}`)}
  ${each(4, (i) => `%${i < 3 ? `upto${i}` : name} = add i32 %${i ? `upto${i - 1}` : "scaled0"}, %scaled${i + 1}`)}`;

export const kernelOf = (body: string) => `define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
entry: ${number("t")}
  ${body}
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %t
  store i32 %r, ptr addrspace(1) %to
  ret void
}
attributes #0 = { "amdgpu-flat-work-group-size"="1,256" }
`;

/** Mixes so many values into %h{count}. */
const hash = (count: number, value: (index: number) => string) =>
  `%h0 = add i32 0, 0\n${each(count, (i) => `%m${i} = mul i32 %h${i}, 31\n%h${i + 1} = add i32 %m${i}, ${value(i)}`)}`;

export const CALLERS: Record<string, { functions: string; body: string }> = {
  "values that outlive a callee's own callee": {
    functions: `define internal i32 @outer(i32 %a) noinline {
      %b = call i32 @inner(i32 %a)
      ret i32 %b
    }
    define internal i32 @inner(i32 %a) noinline {
      %slot = alloca i32, addrspace(5)
      store volatile i32 %a, ptr addrspace(5) %slot
      ${each(20, (i) => `%v${i} = load volatile i32, ptr addrspace(5) %slot`)}
      ${hash(20, (i) => `%v${19 - i}`)}
      ret i32 %h20
    }\n`,
    body: `${each(12, (i) => `%v${i} = call i32 @outer(i32 ${i ? `%v${i - 1}` : "%t"})`)}
      ${hash(12, (i) => `%v${11 - i}`)}
      %r = add i32 %h12, %t`,
  },
  recursion: {
    functions: `define i32 @fib(i32 %n) {
      %small = icmp ult i32 %n, 2
      br i1 %small, label %done, label %more
    done:
      ret i32 %n
    more:
      %n1 = sub i32 %n, 1
      %n2 = sub i32 %n, 2
      %a = call i32 @fib(i32 %n1)
      %b = call i32 @fib(i32 %n2)
      %sum = add i32 %a, %b
      ret i32 %sum
    }\n`,
    body: "%n = and i32 %t, 7\n%r = call i32 @fib(i32 %n)",
  },
  "a virtual table": {
    functions: `@table = addrspace(1) constant [2 x ptr addrspace(1)]
      [${["f", "g"].map((name) => `ptr addrspace(1) addrspacecast (ptr @${name} to ptr addrspace(1))`)}]
    define i32 @f(i32 %x) { %y = mul i32 %x, 3 ret i32 %y }
    define i32 @g(i32 %x) { %y = xor i32 %x, 77 ret i32 %y }\n`,
    body: `%which = and i32 %t, 1
      %slot = getelementptr ptr addrspace(1), ptr addrspace(1) @table, i32 %which
      %method = load ptr addrspace(1), ptr addrspace(1) %slot
      %r = call addrspace(1) i32 %method(i32 %t)`,
  },
  "many arguments": {
    functions: `define [34 x i32] @f(ptr addrspace(5) byval([3 x i32]) align 16 %p, ${each(36, (i) => `i32 %a${i}`, ", ")}) noinline {
      ${hash(36, (i) => `%a${i}`)}
      %q = getelementptr i32, ptr addrspace(5) %p, i32 2
      %last = load i32, ptr addrspace(5) %q
      store i32 0, ptr addrspace(5) %q
      %x = insertvalue [34 x i32] zeroinitializer, i32 %h36, 33
      %y = insertvalue [34 x i32] %x, i32 %last, 0
      ret [34 x i32] %y
    }\n`,
    body: `%p = alloca [3 x i32], align 16, addrspace(5)
      %q = getelementptr i32, ptr addrspace(5) %p, i32 2
      store [3 x i32] zeroinitializer, ptr addrspace(5) %p
      store i32 %t, ptr addrspace(5) %q
      ${each(36, (i) => `%a${i} = xor i32 %t, ${i * 77}`)}
      %both = call [34 x i32] @f(ptr addrspace(5) byval([3 x i32]) align 16 %p, ${each(36, (i) => (i % 5 ? `i32 %a${i}` : "i32 %t"), ", ")})
      %v0 = extractvalue [34 x i32] %both, 0
      %v1 = extractvalue [34 x i32] %both, 33
      %v2 = load i32, ptr addrspace(5) %q
      ${hash(3, (i) => `%v${i}`)}
      %r = add i32 %h3, 0`,
  },
  "odd types": {
    functions: `define { i64, <3 x i16>, i1 } @f({ i8, i1 } %s, <3 x i16> %h, <3 x i8> %b, double %d, i16 signext %n) noinline {
      %byte = extractvalue { i8, i1 } %s, 0
      %bit = extractvalue { i8, i1 } %s, 1
      %b2 = extractelement <3 x i8> %b, i32 2
      %sum = add i8 %byte, %b2
      %w = sext i8 %sum to i64
      %whole = fptosi double %d to i64
      %n64 = sext i16 %n to i64
      %x = mul i64 %w, %whole
      %y = add i64 %x, %n64
      %turned = shufflevector <3 x i16> %h, <3 x i16> poison, <3 x i32> <i32 2, i32 0, i32 1>
      %r0 = insertvalue { i64, <3 x i16>, i1 } poison, i64 %y, 0
      %r1 = insertvalue { i64, <3 x i16>, i1 } %r0, <3 x i16> %turned, 1
      %r2 = insertvalue { i64, <3 x i16>, i1 } %r1, i1 %bit, 2
      ret { i64, <3 x i16>, i1 } %r2
    }\n`,
    body: `%t8 = trunc i32 %t to i8
      %t16 = trunc i32 %t to i16
      %odd = trunc i32 %t to i1
      %s = insertvalue { i8, i1 } { i8 -3, i1 false }, i1 %odd, 1
      %h = insertelement <3 x i16> <i16 1, i16 2, i16 3>, i16 %t16, i32 1
      %b = insertelement <3 x i8> <i8 1, i8 2, i8 3>, i8 %t8, i32 2
      %got = call { i64, <3 x i16>, i1 } @f({ i8, i1 } %s, <3 x i16> %h, <3 x i8> %b, double 1.0e10, i16 signext -5)
      %y = extractvalue { i64, <3 x i16>, i1 } %got, 0
      %turned = extractvalue { i64, <3 x i16>, i1 } %got, 1
      %bit = extractvalue { i64, <3 x i16>, i1 } %got, 2
      %high = lshr i64 %y, 32
      %lane = extractelement <3 x i16> %turned, i32 2
      %v0 = trunc i64 %y to i32
      %v1 = trunc i64 %high to i32
      %v2 = zext i16 %lane to i32
      %v3 = zext i1 %bit to i32
      ${hash(4, (i) => `%v${i}`)}
      %r = add i32 %h4, 0`,
  },
  "ids and sizes": {
    functions: `define i32 @inner() noinline { ${number("t")}
      %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
      %blocks = load i32, ptr addrspace(4) %hidden
      %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
      %at = getelementptr i8, ptr addrspace(4) %packet, i32 16
      %rows = load i32, ptr addrspace(4) %at
      %x = mul i32 %t, %blocks
      %y = add i32 %x, %rows
      ret i32 %y
    }
    define i32 @outer() noinline {
      %a = call i32 @inner()
      %b = call i32 @inner()
      %c = mul i32 %a, %b
      ret i32 %c
    }\n`,
    body: "%r = call i32 @outer()",
  },
  "values that outlive calls": {
    functions: `define i32 @leaf(i32 %a) noinline {
      ${each(50, (i) => `%v${i} = mul i32 %a, ${2 * i + 101}`)}
      ${hash(100, (i) => `%v${i % 50}`)}
      ret i32 %h100
    }
    define i32 @f(i32 %a) noinline {
      %big = alloca [1500 x i32], align 64, addrspace(5)
      %at = getelementptr i32, ptr addrspace(5) %big, i32 %a
      store volatile i32 %a, ptr addrspace(5) %at
      %address = ptrtoint ptr addrspace(5) %big to i32
      %block = call i32 @llvm.amdgcn.workgroup.id.x()
      ${each(70, (i) => `%u${i} = mul i32 %block, ${2 * i + 301}\n%v${i} = mul i32 %a, %u${i}\n%c${i} = icmp ult i32 %a, ${4 * i}`)}
      %v70 = call i32 @leaf(i32 %a)
      %v71 = load volatile i32, ptr addrspace(5) %at
      %v72 = and i32 %address, 63
      ${each(70, (i) => `%w${i} = select i1 %c${i}, i32 %u${i}, i32 %v${i}`)}
      ${hash(73, (i) => (i < 70 ? `%w${i}` : `%v${i}`))}
      ret i32 %h73
    }\n`,
    body: `${each(20, (i) => `%v${i} = mul i32 %t, ${2 * i + 7}`)}
      %v20 = call i32 @f(i32 %t)
      %v21 = call i32 @f(i32 %id0)
      ${hash(22, (i) => `%v${i}`)}
      %r = add i32 %h22, 0`,
  },
  "callees that differ between lanes": {
    functions: `@table = addrspace(4) constant [3 x ptr] [ptr @a, ptr @b, ptr @c]
    define internal i32 @a(i32 %x, ptr %p) { %y = mul i32 %x, 3 ret i32 %y }
    define internal i32 @b(i32 %x, ptr %p) { %y = call i32 @llvm.amdgcn.workitem.id.y() ret i32 %y }
    define internal i32 @c(i32 %x, ptr %p) { %y = atomicrmw add ptr %p, i32 %x monotonic ret i32 %y }\n`,
    body: `%own = alloca i32, addrspace(5)
      store i32 5, ptr addrspace(5) %own
      %p = addrspacecast ptr addrspace(5) %own to ptr
      %which = urem i32 %t, 3
      %at = getelementptr ptr, ptr addrspace(4) @table, i32 %which
      %f = load ptr, ptr addrspace(4) %at
      %x = call i32 %f(i32 %t, ptr %p)
      %y = load i32, ptr addrspace(5) %own
      %r = add i32 %x, %y`,
  },
  "shared memory and a barrier": {
    functions: `@theirs = addrspace(3) global [80 x i32] undef
    @ours = addrspace(3) global [80 x i32] undef, align 16
    @rest = external addrspace(3) global [0 x i32], align 8
    define internal i32 @exchange(i32 %i, i32 %x) noinline {
      %j = sub i32 79, %i
      ${each(2, (n) => `%to${n} = getelementptr i32, ptr addrspace(3) @${["theirs", "rest"][n]}, i32 %i\n%x${n} = shl i32 %x, ${n}\nstore i32 %x${n}, ptr addrspace(3) %to${n}`)}
      fence syncscope("workgroup") release
      call void @llvm.amdgcn.s.barrier()
      fence syncscope("workgroup") acquire
      ${each(2, (n) => `%from${n} = getelementptr i32, ptr addrspace(3) @${["theirs", "rest"][n]}, i32 %j\n%y${n} = load i32, ptr addrspace(3) %from${n}`)}
      %y = mul i32 %y0, %y1
      ret i32 %y
    }\n`,
    body: `%i = urem i32 %t, 80
      ${each(3, (n) => `%at${n} = getelementptr i32, ptr addrspace(3) @${["ours", "theirs", "rest"][n]}, i32 %i`)}
      store i32 %id0, ptr addrspace(3) %at0
      %v3 = call i32 @exchange(i32 %i, i32 %t)
      ${each(3, (n) => `%v${n} = load i32, ptr addrspace(3) %at${n}`)}
      ${hash(4, (n) => `%v${n}`)}
      %r = add i32 %h4, 0`,
  },
  // Some lanes give their memory back while the others still pass theirs to a callee.
  "a growing stack": {
    functions: `define internal i32 @read(ptr addrspace(5) %p) noinline {
      %own = alloca [16 x i32], addrspace(5)
      store volatile [16 x i32] zeroinitializer, ptr addrspace(5) %own
      %x = load i32, ptr addrspace(5) %p
      ret i32 %x
    }
    define internal i32 @grow(i32 %t) {
      %last = and i32 %t, 15
      %count = add i32 %last, 1
      %mark = call ptr addrspace(5) @llvm.stacksave.p5()
      %array = alloca i32, i32 %count, align 32, addrspace(5)
      %at = getelementptr i32, ptr addrspace(5) %array, i32 %last
      store i32 %t, ptr addrspace(5) %at
      %quits = icmp eq i32 %last, 3
      br i1 %quits, label %quit, label %stay
    quit:
      call void @llvm.stackrestore.p5(ptr addrspace(5) %mark)
      ret i32 0
    stay:
      %x = call i32 @read(ptr addrspace(5) %at)
      ret i32 %x
    }\n`,
    body: `%array = alloca i32, i32 %t, addrspace(5)
      %one = alloca i32, i32 %id0, addrspace(5)
      %count = add i32 %id1, 1
      %more = alloca i32, i32 %count, addrspace(5)
      store volatile i32 %id0, ptr addrspace(5) %more
      %x = call i32 @grow(i32 %t)
      %y = load volatile i32, ptr addrspace(5) %more
      %r = add i32 %x, %y`,
  },
};
