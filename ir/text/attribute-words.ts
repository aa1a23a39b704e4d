// Every attribute and calling convention of LLVM 23 that is a word, and those that it has dropped, by what becomes of it.

/** The reader keeps these. */
export const HONOURED = `align alignstack alwaysinline byref byval denormal_fpenv elementtype naked noalias noinline noreturn optnone readnone
  readonly returns_twice signext strictfp zeroext ptx_kernel spir_kernel amdgpu_kernel cc`;

/** Code is right without these. */
export const HINTS = [
  // Promises, which only allow more.
  `allocalign allockind allocptr allocsize argmemonly captures dead_on_return dead_on_unwind dereferenceable
  dereferenceable_or_null immarg inaccessiblemem_or_argmemonly inaccessiblememonly initializes memory
  mustprogress nocallback nocapture nocreateundeforpoison nodivergencesource noext nofpclass nofree nonnull norecurse nosync
  noundef nounwind range returned speculatable vscale_range willreturn writable writeonly unnamed_addr local_unnamed_addr
  dso_local`,
  // Wishes about optimisation and placement.
  `builtin cold flatten hot inlinehint jumptable minsize nomerge nonlazybind nooutline optdebug optforfuzzing optsize
  prefalign`,
  // Bans on what no pass here does.
  "convergent noduplicate nobuiltin noimplicitfloat noipa null_pointer_is_valid",
  // For passes that have run already.
  `coro_elide_safe coro_only_destroy_when_complete presplitcoroutine disable_sanitizer_instrumentation noprofile
  skipprofile nosanitize_bounds nosanitize_coverage sanitize_address sanitize_alloc_token sanitize_hwaddress
  sanitize_memory sanitize_memtag sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking
  sanitize_thread sanitize_type`,
  // A CPU's frames, registers and conventions. Such a parameter is a plain one, and such a function a device function.
  `fn_ret_thunk_extern hybrid_patchable nocf_check noredzone safestack shadowcallstack speculative_load_hardening
  ssp sspreq sspstrong uwtable inalloca inreg nest preallocated sret swiftasync swifterror swiftself ccc fastcc coldcc
  tailcc swiftcc swifttailcc preserve_allcc preserve_mostcc preserve_nonecc ptx_device spir_func amdgpu_gfx`,
  // Every symbol that isn't internal can be reached, and none can be replaced at load time.
  "default hidden protected dllimport dllexport dso_preemptable",
].join(" ");

/** The conventions of graphics shaders, with their numbers. Those start from registers that no launch here sets. */
export const SHADER_CONVENTIONS: Readonly<Record<string, number>> = {
  amdgpu_vs: 87,
  amdgpu_gs: 88,
  amdgpu_ps: 89,
  amdgpu_cs: 90,
  amdgpu_hs: 93,
  amdgpu_ls: 95,
  amdgpu_es: 96,
  amdgpu_cs_chain: 104,
  amdgpu_cs_chain_preserve: 105,
  amdgpu_gfx_whole_wave: 124,
};
