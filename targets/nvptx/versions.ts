// The PTX version that a piece of inline assembly needs, judged by its words. Versions are numbers here: 63 is 6.3.

/** It has the `.sync` instructions and all else that is not listed. */
const BASE_VERSION = 63;

/**
 * What each version brought, as it shows in one statement. Where a word has forms from several versions, the doubt goes
 * to the later one: that only asks for a newer driver, and the other way the text doesn't assemble.
 */
const NOVELTIES: Readonly<Record<number, RegExp>> = {
  65: /\b(mma|ldmatrix|cvt\.pack|abs\S*\.f16)/,
  70: /\b(tanh|ex2\S*\.f16)/,
  71: /\bmma\.sp|\.parity|\.and\.popc|\bcvt\S*\.f32\.bf16/,
  72: /\.xorsign/,
  73: /\b(alloca|stacksave|stackrestore)\./,
  74: /\.L[12]::|\b(createpolicy|applypriority|discard)\./,
  75: /\.proxy\.|\bcp\.async\.c[ag]\S*\s[^,]*(,[^,]*){3}/,
  76: /\b(szext|bmsk)\.|%reserved_smem/,
  77: /\b(cvta|isspacep)\S*\.param/,
  78: /::cta|\bmovmatrix/,
  80: /\b(elect\.|cp\.(reduce\.)?async\.bulk|mbarrier\S*\.(expect_tx|complete_tx|acquire|release|cta|cluster|shared::cluster)|barrier\.cluster\S*\.(acquire|release|relaxed)|(min|max)\S*\.relu)|\.(mbarrier_init|proxy\.async|tensormap|[su]16x2)|%current_graph_exec/,
  81: /\b((st|red)\.async|multimem\.|(atom|red)\S*\.v[248]\.|cvt\S*\.satfinite|su(ld|st|red)\S*\.m(in|ax))|%aggr_smem_size/,
  82: /\.mmio|\b(lop3\.(and|or)|wgmma\S*\.sp\.)/,
  83: /\.b128|\btensormap\S|\.param::/,
  84: /\bmma\S*\.e[45]m[32]|\bwgmma\S*\.(u8\.s8|s8\.u8)|\.sys\S*\.b128/,
  85: /::ordered_metadata/,
  86: /\.sync_restrict|\b(fence\.(acquire|release)|mbarrier\S*\.relaxed|cp\.async\.bulk\S*\.shared::cta\.global)/,
  87: /\bmma\S*(\.m16n8k16\S*|\.f16)\.e[45]m[32]|\b(cvt\.rs\.|(st|red)\.async\S*\.(global|release))|\.kind::mxf4nvf4/,
  88: /\b((ld|st)\.\S*(v8\.|v4\.[bsuf]64|L2::evict)|tcgen05\.ld\.red|(min|max)\S*\.f32\s[^,]*(,[^,]*){3})|\.block(16|32)\b/,
  90: /\b(enable_smem_spilling|frequency)\b/,
};

export function versionNeededBy(template: string): number {
  const statements = template.replace(/\/\/.*|\/\*[\s\S]*?\*\//g, "").split(";");
  const needed = Object.entries(NOVELTIES).findLast(([, words]) => statements.some((each) => words.test(each)));
  return needed ? Number(needed[0]) : BASE_VERSION;
}
