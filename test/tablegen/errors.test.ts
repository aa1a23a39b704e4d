import { expect, test } from "vitest";
import { faultOf, summary } from "./evaluating.js";

// `@` marks where the error points.
test.each([
  ["def A @$", "a name must follow '$'"],
  ["def A @“", "unexpected character '“' (U+201C)"],
  ['defvar s = @"open', "does not end on its line"],
  ['defvar s = "@\\q";', "unknown escape"],
  ["defvar s = @[{ open", "has no '}]'"],
  ["@/* /* */", "comment has no end"],
  ["defvar n = @18446744073709551616;", "does not fit 64 bits"],
  ['include @"none.td"', "cannot find the included file 'none.td'"],
  ["@#ifdef A", "has no #endif"],
  ["@#endif", "has no #ifdef"],
  ["#define A @B", "only a comment may follow"],
  ["@int x;", "expected a statement"],
  ["def A { int x = 1 @}", "expected ';', found '}'"],
  ["let x = 1 in @{", "has no '}'"],
  ["def A : @B;", "no class 'B'"],
  ["class B; defm A : @B;", "no multiclass 'B'; a class is for def"],
  ["def A { int x = @y; }", "'y' is not defined"],
  ["def A; def @A;", "'A' is defined twice"],
  ["class A { int x; } class @A;", "'A' is defined twice"],
  ["multiclass M { def a; } multiclass @M { def a; }", "'M' is defined twice"],
  ["defvar v = 1; defvar @v = 2;", "'v' is defined twice"],
  ["def A; defvar @A = 1;", "name of a record already"],
  ["class A : @A;", "cannot inherit from itself"],
  ["class A; class B : A; def D : B, @A;", "'A' is inherited already"],
  ["class C<int a>; def A : @C;", "needs a value for its template argument 'a'"],
  ["class C<int a>; def A : C<1, @2>;", "too many template arguments"],
  ["class C<int a>; def A : C<1, @a = 2>;", "given twice"],
  ["class C<int a>; def A : C<@b = 2>;", "no template argument 'b'"],
  ["class C<int a, int b>; def A : C<b = 2, @1>;", "cannot follow a named one"],
  ['class C<int a>; def A : C<@"s">;', 'has type int, and cannot take "s"'],
  ["class K; class L; class C<K k> { L l = @k; }", "has type L, and cannot take a value of type K"],
  ["def A { bits<2> b = @4; }", "has type bits<2>, and cannot take 4"],
  ["class C<int n> { bits<2> b = @n; } def A : C<4>;", "has type bits<2>, and cannot take 4"],
  ["def A { let @x = 1; }", "no field 'x'"],
  ["def A { int x; let x = @x; }", "set to itself"],
  ["def A { int x; int y = x; let x = @!add(y, 1); }", "the field 'x' depends on itself"],
  ["def A { int x; int y = @x; }", "the field 'x' is unset"],
  ["def A { int y = @!add(?, 1); }", "has an unset operand"],
  ["def A { bits<2> b; let @b{2} = 1; }", "bit 2 is outside"],
  ["def A { bits<2> b; let @b{0, 0} = 1; }", "set twice"],
  ["def A { int b; let @b{0} = 1; }", "no bits to set"],
  ["def A { string @NAME; }", "NAME is reserved"],
  ["def A; defvar v = A@.x;", "'A' has no field 'x'"],
  ["def A { int x = [1]@[1]; }", "no element 1 in a list of 1"],
  ['defvar v = [1, @"s"];', "no common type"],
  ["defvar v = (@1 2);", "the operator of a dag"],
  ["defvar v = @!plus(1);", "no operator !plus"],
  ["defvar v = @!sub(1, 2, 3);", "takes 2 operands, not 3"],
  ['defvar v = !add(1, @"s");', "needs an integer"],
  ['defvar v = @!eq(1, "s");', "cannot compare int with string"],
  ["defvar v = @!div(1, 0);", "division by zero"],
  ["defvar v = @!div(-9223372036854775808, -1);", "does not fit"],
  ["defvar v = @!shl(1, 64);", "outside 0...63"],
  ["defvar v = @!logtwo(0);", "no logarithm"],
  ["defvar v = @!cond(0: 1);", "no condition is true"],
  ["defvar v = @!head([]<int>);", "list is empty"],
  ["defvar v = @!range(0, 1, 0);", "step is 0"],
  ['defvar v = @!substr("a", 2);', "outside 0...1"],
  ['defvar v = @!match("a", "(a");', "a '(' has no ')'"],
  ['defvar v = @!foldl(0, [1], a, b, "s");', "each step gives string"],
  ["def a; def b; defvar v = @!con((a), (b));", "operators differ"],
  ['def a; defvar v = @!dag(a, [1], ["x", "y"]);', "1 arguments and 2 names"],
  ['def a; defvar v = @!getdagarg<int>((a), "x");', "no argument $x"],
  ['class K; def A { field K k = @!cast<K>("é"); }', 'no record named "é"'],
  ['class K; def A; defvar v = @!cast<K>("A");', "not of class K"],
  ['assert @0, "why " # 1;', "assertion failed: why 1"],
  ['if @"s" then def A;', "must be a bit or an integer"],
  ['foreach i = @"s" in def A;', "needs a list or a range"],
  ["foreach i = [1] in @class A;", "cannot be inside"],
  ["class K; defset list<K> S = { def @A; }", "not of that class"],
  ["class K; deftype T = @K;", "cannot rename a class"],
])("%s", (marked, cause) => {
  const { message, location } = faultOf(marked.replace("@", ""));
  expect(message).toContain(cause);
  expect(location).toMatchObject({ file: "main.td", line: 1, column: marked.indexOf("@") + 1 });
});

test("the notes lead from the record out through its defms", () => {
  const { notes } = faultOf(`class C<int n> { int x = !div(1, n); }
multiclass M<int n> { def a : C<n>; }
multiclass N<int k> { defm n : M<k>; }
defm X : N<0>;`);
  expect(notes.map(({ message, location }) => `${location.line} ${message}`)).toEqual([
    "2 in the record 'Xna'",
    "3 in the defm 'Xn'",
    "4 in the defm 'X'",
  ]);
});

const lines = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index + 1)).join("\n");

test.each([
  ["nested values", `defvar v = ${"[".repeat(1e4)}`, "nested more than 256"],
  ["nested statements", "if 1 then ".repeat(1e4), "nested more than 256"],
  ["nested types", `def A { ${"list<".repeat(1e4)}`, "nested more than 256"],
  [
    "lists nested by steps",
    `defvar v0 = 0; ${lines(300, (n) => `defvar v${n} = [v${n - 1}];`)}`,
    "nested more than 256",
  ],
  ["dags nested by steps", "def o; defvar v = !foldl((o), !range(300), d, i, (o d));", "nested more than 256"],
  ["an include of itself", 'include "main.td"', "does a file include itself?"],
  ["endless recursion", "class R<int n> { int r = R<!add(n, 1)>.r; } def A : R<0>;", "levels deep"],
  [
    "recursion through a default",
    "class R<int n> { list<int> r = !foreach(i, [n], R<!add(i, 1)>.r[0]); } def A : R<0>;",
    "levels deep",
  ],
  [
    "recursion through an assert",
    'class R<int n> { int r = 1; assert R<!add(n, 1)>.r, ""; } def A : R<0>;',
    "levels deep",
  ],
  ["bits that need themselves", "def A { bits<2> b; let b{0} = b{1}; let b{1} = b{0}; }", "levels deep"],
  [
    "a chain of variables",
    `class C<int v0> { ${lines(9000, (n) => `defvar v${n} = v${n - 1};`)} int x = v9000; } def A : C<0>;`,
    "levels deep",
  ],
  [
    "a chain of multiclasses",
    `multiclass M0 { def a; } ${lines(3000, (n) => `multiclass M${n} { defm "" : M${n - 1}; }`)} defm X : M3000;`,
    "levels deep",
  ],
  ["a chain of classes", `class C0; ${lines(1100, (n) => `class C${n} : C${n - 1};`)}`, "more than 1024 classes"],
  ["wide bits", "def A { bits<65537> b; }", "more than 65536 bits"],
  ["a long range", "foreach i = 0...99999999999 in def A#i;", "more than 1048576 elements"],
  ["a long list", "defvar v = !listsplat(0, 0x7fffffffffffffff);", "more than 1048576 elements"],
  ["a doubling string", 'defvar v = !foldl("x", !range(64), s, i, s # s);', "longer than 16777216"],
  ["a doubling dag", "def o; defvar v = !foldl((o), !range(64), d, i, (o d, d));", "in all"],
  ["a list of long lists", "defvar v = !listsplat(!range(1000000), 1000000);", "in all"],
  ["a large pattern", 'defvar v = !match("a", "((a{255}){255}){255}");', "more than 10000 states"],
  [
    "too much work",
    'defvar s = !foldl("x", !range(23), t, i, t # t); foreach i = 0...999 in if !find(s, "x", i) then {}',
    "steps",
  ],
  [
    "too much memory",
    "defvar v = !foreach(i, !range(1000000), !size(!cast<list<bits<65536>>>(!range(i, !add(i, 9999)))));",
    "bytes of records",
  ],
])("a limit stops %s", (_, text, cause) => {
  const { message, location } = faultOf(text);
  expect(message).toContain(cause);
  expect(location?.file).toBe("main.td");
});

test("the limits leave room for deep recursion and hard patterns", () => {
  const text = `class S<int n> { int r = !if(n, !add(n, S<!sub(n, 1)>.r), 0); }
def A { int x = S<200>.r; bit m = !match("${"a".repeat(200)}", "(a*)*b"); }`;
  expect(summary(text)[0]).toBe("A: x=20100 m=0");
});
