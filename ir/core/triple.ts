// What a target triple says. Since LLVM 23, AMD's may name its processor: `amdgpu11.00-amd-amdhsa` is gfx1100.

export function isAmdTriple(triple: string): boolean {
  return /^amd(?:gcn|gpu)/.test(triple);
}

/** For a triple that names only a family, this is no processor's name. */
export function processorOf(triple: string): string | undefined {
  const version = /^amdgpu(\d[\w.]*)/.exec(triple)?.[1];
  return version && `gfx${version.replace(".", "")}`;
}
