// What is sound PTX, but that the simulator doesn't run. The parser asks, since some of it has operands of other shapes.

const REFUSED: readonly (readonly [RegExp, string])[] = [
  [/^(tex|tld4|txq|istypep|suld|sust|sured|suq)\./, "textures and surfaces"],
  [/^wgmma\./, "a warpgroup's matrix instructions"],
  [/^tcgen05\./, "tensor memory and its matrix instructions"],
  [/^mma\.sp\b/, "sparse matrix products"],
  [/^mma\..*\bkind::/, "matrix products of scaled, 4-bit or 6-bit floats"],
  [/^(cp\..*\.tensor\.|(fence\.proxy\.|prefetch\..*)?tensormap\b)/, "tensor maps and their copies"],
  [/^(cp\.reduce|st\.bulk)\b/, "bulk reductions and fills"],
  [/^(ld|st)matrix\..*\.b8/, "moves of matrices of bytes"],
  [/^cvt\..*\b(rs|ue8m0x2)\b/, "stochastic rounding, or conversions of scales"],
  [/^redux\..*\.f32/, "a warp's reductions of floats"],
  [
    /^(mapa|getctarank|barrier\.cluster|clusterlaunchcontrol|(st|red)\.async)\.|^cp\..*\.multicast\b/,
    "what a cluster's blocks do together",
  ],
  [/^multimem\./, "accesses to several GPUs' memory"],
  [/^v(add|sub|absdiff|min|max|avrg|set|shl|shr|mad)[24]?\./, "video instructions"],
];

const ANY = new RegExp(REFUSED.map(([{ source }]) => source).join("|"));

export function refusalOf(mnemonic: string): string | undefined {
  if (!ANY.test(mnemonic)) return undefined;
  const what = REFUSED.find(([pattern]) => pattern.test(mnemonic))?.[1];
  return `'${mnemonic}' needs a GPU: the simulator doesn't run ${what}`;
}
