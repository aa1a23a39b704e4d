// LLVM's convention for calls between device functions.

include "CallingConv.td"

// Runs of eight, with as many between them.
class EveryOtherEight<int first, int end> {
  list<int> Units = !filter(unit, !range(first, end), !eq(!and(!sub(unit, first), 8), 0));
}

def DeviceCalls : CallingConv {
  let PacksHalves = true;
  let Arguments = RegisterUnits<"v", !range(31)>;
  let Results = RegisterUnits<"v", !range(32)>;
  let CalleeSaved = [
    RegisterUnits<"v", EveryOtherEight<40, 256>.Units>,
    RegisterUnits<"s", !range(34, 40) # EveryOtherEight<48, 96>.Units # !range(96, 106)>,
  ];
  let ByValOnStack = true;
  let Duties = [
    // What a kernel starts with, and hands to the callees that need it.
    RegisterDuty<"packet", "s", 4, 2>,
    RegisterDuty<"queue", "s", 6, 2>,
    RegisterDuty<"hidden", "s", 8, 2>,
    RegisterDuty<"dispatch id", "s", 10, 2>,
    RegisterDuty<"block x", "s", 12>,
    RegisterDuty<"block y", "s", 13>,
    RegisterDuty<"block z", "s", 14>,
    // The address of dynamic LDS; or where LLVM has laid LDS out, the kernel's number, by which addresses are looked up.
    RegisterDuty<"shared", "s", 15>,
    RegisterDuty<"threads", "v", 31>,

    RegisterDuty<"return address", "s", 30, 2>,
    RegisterDuty<"stack pointer", "s", 32>,
    RegisterDuty<"frame pointer", "s", 33>,

    // These are no part of the agreement: any that a call may change would do.
    RegisterDuty<"callee", "s", 16, 2>,
    RegisterDuty<"callee's stack", "s", 18>,
    RegisterDuty<"spare", "s", 27>,
    RegisterDuty<"saved exec", "s", 28, 2>,
  ];
}
