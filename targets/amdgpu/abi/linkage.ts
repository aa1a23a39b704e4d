// The registers that tie a function to its callers and callees, each as a parameter that is made when it is first wanted.
// The stack grows upwards. A frame holds the arguments that came on the stack, then the allocas, then the spills.

import { Flag } from "../../../ir/core/flags.js";
import type { Func, Node } from "../../../ir/core/module.js";
import { Op } from "../../../ir/core/ops.js";
import { intType } from "../../../ir/core/types.js";
import type { Emitter } from "../../../ir/edit/emitter.js";
import { once } from "../../../ir/support/memo.js";
import type { Place } from "../../../src/calls/convention.js";
import type { Isa } from "../isa/isa.js";
import { duties, stackScale } from "./convention.js";

/** No lane has more scratch memory. To know that an address is not negative lets an instruction take its offset. */
const ADDRESS_BITS = 0xfffff;

export class Linkage {
  /** Where the parameters arrive, but for a kernel's own. */
  readonly places = new Map<Node, Place>();
  private readonly params = new Map<string, Node>();
  readonly isKernel: boolean;

  constructor(
    private readonly fn: Func,
    private readonly isa: Isa,
    readonly makesCalls: boolean,
    /** It has an alloca that takes new memory each time it runs. */
    readonly grows: boolean,
  ) {
    this.isKernel = fn.isKernel;
  }

  /** Its stack pointer lies past its frame. Any other function leaves that alone. */
  get movesStack(): boolean {
    return this.makesCalls || this.grows;
  }

  /** False for a kernel that is all on its own. */
  get hasStack(): boolean {
    return this.movesStack || !this.isKernel;
  }

  /** The duty of the register that holds where the frame starts. A kernel's starts at 0. */
  get base(): string | undefined {
    return this.isKernel ? undefined : this.movesStack ? "frame pointer" : "stack pointer";
  }

  arrives(param: Node, place: Place): Node {
    if (place.bank === "v") param.flags |= Flag.Divergent;
    this.places.set(param, place);
    return param;
  }

  param(duty: string): Node {
    return once(this.params, duty, () => {
      const place = duties[duty];
      const param = this.fn.addParam(intType(32 * place.width));
      param.name = duty.replace(" ", ".");
      return this.arrives(param, place);
    });
  }

  /** What the stack pointer or the frame pointer holds, as a lane's address. */
  addressIn(emit: Emitter, duty: string): Node {
    const shift = Math.log2(stackScale(this.isa));
    return emit.binary(shift > 0 ? Op.LShr : Op.And, this.param(duty), shift > 0 ? shift : ADDRESS_BITS);
  }
}
