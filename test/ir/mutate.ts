// Small seeded changes to a text, of the sorts that slips of the hand and half-written front ends make.

export function seeded(seed: number) {
  let state = seed;
  return (below: number) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

const TOKEN = /"[^"\n]*"|[%@!#$]?[-\w.+]+|\s+|[\s\S]/g;

const STRAYS = [
  ...'( ) [ ] { } < > , = * ! " % @ # ... \0 é /* ;'.split(" "),
  ..."0 -1 1.5 4294967296 99999999999999999999 0x u0xF undef null zeroinitializer %0 @0 !0 #0".split(" "),
  ..."void i0 i1 i7 i1024 half bfloat ptr label token metadata {} vscale byval align atomic".split(" "),
  ...["<2 x i1>", "<2 x ptr>", "[0 x i8]", "{ i32, i1 }", "ptr addrspace(3)", "addrspace(255)"],
];

const sortOf = (token: string) =>
  /^(?:i\d+|half|float|double|ptr)$/.test(token) ? "type" : token[0].replace(/\d/, "0").replace(/[a-z]/, "a");

export function mutator(text: string) {
  const original = text.match(TOKEN) ?? [];
  const places = original.flatMap((token, index) => (token.trim() ? [index] : []));
  const bySort = new Map<string, string[]>();
  for (const token of new Set(original)) bySort.set(sortOf(token), [...(bySort.get(sortOf(token)) ?? []), token]);

  return (random: (below: number) => number): string => {
    const pick = <T>(list: readonly T[]) => list[random(list.length)];
    const tokens = [...original];
    const at = pick(places);
    const kind = random(10);
    if (kind === 0) return text.slice(0, random(text.length));
    if (kind === 1) {
      const lines = text.split("\n");
      lines.splice(random(lines.length), 0, ...lines.splice(random(lines.length), 1));
      return lines.join("\n");
    }
    if (kind === 2) tokens.splice(at, 1 + random(4));
    else if (kind === 3) tokens.splice(at, 0, pick(STRAYS), " ");
    else if (kind < 6) tokens[at] = pick(STRAYS);
    else tokens[at] = pick(bySort.get(sortOf(tokens[at])) ?? STRAYS);
    return tokens.join("");
  };
}
