// The load that right code makes only to keep the neighbours of a bit field, which may be bytes that nothing wrote.

import { decode } from "../../../targets/amdgpu/isa/decode.js";
import type { Image } from "../image.js";
import { Site } from "../site.js";

/** How many instructions after the load its store may be. */
const REACH = 32;
const PLACE = ["addr", "vaddr", "saddr", "srsrc", "soffset", "offset"];

/** Its value is masked before anything else, and a store to the same place follows. */
export function keepsBitFields(load: Site, image: Image): boolean {
  if (load.writes.length === 0) return false;
  const placeOf = ({ instruction }: Site) => JSON.stringify(PLACE.map((name) => instruction.operands[name]));
  let isMasked = false;
  for (let site = load, count = 0; count < REACH && image.isCode(site.next); count++) {
    const decoded = decode(load.isa, image.region.view, site.next);
    if (!decoded) break;
    site = new Site(load.isa, decoded.instruction, site.next, site.next + decoded.bytes);
    if (isMasked && /_(STORE|WRITE)_/.test(site.name) && placeOf(site) === placeOf(load)) return true;
    if (isMasked || !site.reads.includes(load.writes[0])) continue;
    if (!/^V_(DUAL_)?(AND|AND_OR|BFI)_B(16|32)$/.test(site.name)) break;
    isMasked = true;
  }
  return false;
}
