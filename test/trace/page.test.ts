import { expect, test } from "vitest";
import { formatTrace, trace } from "../../src/index.js";
import { nvptx } from "../../targets/nvptx/index.js";
import { evaluateInPage } from "../browser.js";
import { needs } from "../peers.js";

const NAME = "</script><img src=x onerror=document.title=1>&amp;";
const TEXT = `define i32 @"${NAME}"(i32 %"<b>", i32 %b) {
"<i>":
  %"<u>" = mul i32 %"<b>", %b
  %sum = add i32 %"<u>", 5
  ret i32 %sum
}`;

test("a click links IR, rule and code, and names stay text", (context) => {
  needs(context, "chromium");
  const html = formatTrace(trace(TEXT, nvptx(), { why: true, file: "<s>.ll" }), "html");
  const seen = evaluateInPage(
    html,
    `const all = (selector) => [...document.querySelectorAll(selector)];
    const shown = () => all("svg").filter((svg) => svg.checkVisibility());
    const before = shown().length;
    all("#code .row").find((row) => row.textContent.startsWith("mad")).click();
    return {
      before,
      title: document.title,
      heading: document.querySelector(".function").textContent,
      marked: all(".marked").map((row) => row.firstChild.textContent.trim()),
      graph: shown().map((svg) => [...svg.querySelectorAll("text")].map((text) => text.textContent).join(" ")),
      foreign: all("img, b, i, u, s, link, [src], [href]").length,
    };`,
  );
  expect(seen).toEqual({
    before: 0,
    title: "<s>.ll for sm_75",
    heading: `@${NAME}`,
    marked: ['%"<u>" = mul i32 %"<b>", %b', '%sum = add i32 %"<u>", 5', "MAD_i32_rri", "mad.lo.s32 %r2, %r0, %r1, 5;"],
    graph: [expect.stringMatching(/^(?=.*add)(?=.*mul)(?=.*<b>)/)],
    foreign: 0,
  });
});

test("the search box and the choice of function narrow the rows, which show rewrites and source lines", (context) => {
  needs(context, "chromium");
  const text = `${TEXT}\ndefine i32 @other(i32 %x) {\n%eight = mul i32 %x, 8\nret i32 %eight\n}`;
  const traced = trace(text, nvptx());
  const ir = traced.ir.map((line) =>
    line.text.startsWith("%eight") ? { ...line, source: { file: "</script>.cu", line: 7 } } : line,
  );
  const seen = evaluateInPage(
    formatTrace({ ...traced, ir }, "html"),
    `const shown = () => [...document.querySelectorAll(".instruction")].filter((row) => !row.closest("[hidden]")).map((row) => row.textContent);
    const set = (name, value, event) => {
      const control = document.querySelector(name);
      control.value = value;
      control.dispatchEvent(new Event(event));
      return shown();
    };
    const before = shown().length;
    const found = set("input", "power_OF", "input");
    const count = document.querySelector("output").value;
    const again = set("input", "", "input").length;
    return { found, count, isRestored: again === before, chosen: set("select", "1", "change").join() };`,
  );
  expect(seen).toEqual({
    found: [
      "%eight = mul i32 %x, 8 </script>.cu:7rewritten by MUL_POWER_OF_TWO",
      "SHL_i32_ri ri",
      "shl.b32 %r1, %r0, 3;",
    ],
    count: "1 found",
    isRestored: true,
    chosen: expect.stringMatching(/^(?!.*mad).*shl\.b32/),
  });
});
