// How each family's caches are kept in order; targets/amdgpu/late/memory-model.ts applies it. It holds for a descriptor
// that asks for WGP mode from gfx1030 on, and not for split groups on gfx90a and its successors.

// Cache bits are named as operands are, and a wider field has its value after a colon. gfx942 prints glc as sc0, and scc as sc1.
class CacheControl<Pseudo instruction, list<string> flags = []> {
  Pseudo Is = instruction;
  list<string> Bits = flags;
}

// What one scope takes.
class CacheLevel<list<string> load = [], list<string> store = [], list<string> update = [],
                 list<CacheControl> writeBack = [], list<CacheControl> invalidate = []> {
  // The bits that make an atomic access reach the cache that the whole scope shares.
  list<string> Load = load;
  list<string> Store = store;
  list<string> Update = update;
  // A release starts with these.
  list<CacheControl> WriteBack = writeBack;
  // An acquire ends with these. Without any, the scope shares one cache, which keeps vector accesses in order.
  list<CacheControl> Invalidate = invalidate;
}

// It holds from its family on, until a later one does.
class MemoryModel<Family from> : Descendants<[from]> {
  CacheLevel Group = CacheLevel<>;
  CacheLevel Device = CacheLevel<load=["glc"], invalidate=[CacheControl<BUFFER_WBINVL1_VOL>]>;
  CacheLevel System = Device;
  CacheLevel Volatile = CacheLevel<load=["glc"]>;
  // No access may be pending at an s_barrier.
  bit DrainsAtBarrier = false;
  // Nor at a volatile store.
  bit DrainsAtVolatileStore = false;
}

def : MemoryModel<SI> { let DrainsAtBarrier = true; }

def : MemoryModel<GFX90A> {
  let System = CacheLevel<load=["glc"], writeBack=[CacheControl<BUFFER_WBL2>],
                          invalidate=[CacheControl<BUFFER_INVL2>, CacheControl<BUFFER_WBINVL1_VOL>]>;
}

class ScopedLevel<list<string> scope, list<string> update = []>
    : CacheLevel<scope, scope, update, [CacheControl<BUFFER_WBL2, scope>], [CacheControl<BUFFER_INV, scope>]>;

def : MemoryModel<GFX940> {
  let Group = CacheLevel<load=["glc"], store=["glc"]>;
  let Device = ScopedLevel<["scc"]>;
  let System = ScopedLevel<["glc", "scc"], update=["scc"]>;
  let Volatile = CacheLevel<load=["glc", "scc"], store=["glc", "scc"]>;
}

class TwoLevelModel<Family from, list<string> pastBoth, list<string> volatileStore = []> : MemoryModel<from> {
  let Group = CacheLevel<load=["glc"], invalidate=[CacheControl<BUFFER_GL0_INV>]>;
  let Device = CacheLevel<load=pastBoth, invalidate=[CacheControl<BUFFER_GL1_INV>, CacheControl<BUFFER_GL0_INV>]>;
  let Volatile = CacheLevel<load=["glc", "dlc"], store=volatileStore>;
}

def : TwoLevelModel<GFX10, pastBoth=["glc", "dlc"]>;
def : TwoLevelModel<GFX11, pastBoth=["glc"], volatileStore=["dlc"]>;

// Each access and cache instruction names its scope. Only the last cache needs to be written back.
class NamedScope<list<string> scope, list<CacheControl> writeBack = []>
    : CacheLevel<scope, scope, scope, writeBack, [CacheControl<GLOBAL_INV, scope>]>;

def : MemoryModel<GFX12> {
  let Group = NamedScope<["scope:1"]>;
  let Device = NamedScope<["scope:2"]>;
  let System = NamedScope<["scope:3"], [CacheControl<GLOBAL_WB, ["scope:3"]>]>;
  let Volatile = CacheLevel<load=["scope:3"], store=["scope:3"]>;
  let DrainsAtVolatileStore = true;
}
