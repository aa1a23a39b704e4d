// Branches and calls. targets/nvptx picks those without a pattern, since they compute no value.

def Label : Operand<untyped>;
// Text that the target writes: a call's result and arguments, or the declarations of their variables.
def Text : Operand<untyped>;

def BRA : PTX<(outs), (ins Label:$to), "bra.uni $to;">;
def BRA_IF : PTX<(outs), (ins PredRegs:$p, Label:$to), "@$p bra $to;">;
def BRA_UNLESS : PTX<(outs), (ins PredRegs:$p, Label:$to), "@!$p bra $to;">;
def RET : PTX<(outs), (ins), "ret;">;
def EXIT : PTX<(outs), (ins), "exit;", [(NVVM<"exit", Nothing, [], [SDNPHasChain]>)]>;
def TRAP : PTX<(outs), (ins), "trap;", [(trap)]>;
def BRKPT : PTX<(outs), (ins), "brkpt;", [(int_debugtrap)]>;

def CALL_OPEN : PTX<(outs), (ins Text:$declarations), "{$declarations">;
def CALL : PTX<(outs), (ins Text:$result, i64imm:$callee, Text:$arguments), "call.uni $result$callee, $arguments;">;
def CALL_INDIRECT : PTX<(outs), (ins Text:$result, Int64Regs:$callee, Text:$arguments), "call $result$callee, $arguments;">;
def CALL_CLOSE : PTX<(outs), (ins), "}">;

let TSFlags = 73 in {
  def ALLOCA : PTX<(outs Int64Regs:$d), (ins Int64Regs:$a, i32imm:$b), "alloca.u64 $d, $a, $b;",
                   [(set i64:$d, (int_dagsel_alloca i64:$a, imm:$b))]>;
  def STACKSAVE : PTX<(outs Int64Regs:$d), (ins), "stacksave.u64 $d;", [(set i64:$d, (int_stacksave))]>;
  def STACKRESTORE : PTX<(outs), (ins Int64Regs:$a), "stackrestore.u64 $a;", [(int_stackrestore i64:$a)]>;
}
