// The shapes from which one line declares an intrinsic together with its rewrite. The arguments are $a, $b, $c and so on.

defvar Pure = [IntrNoMem];
defvar Collective = [IntrConvergent];

class Applied<SDPatternOperator operator, list<ValueType> params,
              int count = !size(!filter(type, params, !ne(type, vararg)))> {
  dag Is = !dag(operator, ?, ["a", "b", "c", "d", "e"][!range(count)]);
}

// Another name for what the steps do. No Pat ever sees it.
multiclass AliasSteps<list<ValueType> results, list<ValueType> params, list<dag> steps,
                      list<IntrinsicProperty> properties = Pure> {
  def "" : Intrinsic<results, params, properties>;
  def _alias : RewriteSteps<Applied<!cast<Intrinsic>(NAME), params>.Is, steps>, InPhases<["alias"]>;
}
multiclass Alias<list<ValueType> results, list<ValueType> params, dag result, list<IntrinsicProperty> properties = Pure> {
  defm "" : AliasSteps<results, params, [result], properties>;
}
// For an operation on the same arguments, with the call's flags.
multiclass AliasOf<SDPatternOperator operator, list<ValueType> results, list<ValueType> params,
                   list<IntrinsicProperty> properties = Pure> {
  defm "" : Alias<results, params, (inherit Applied<operator, params>.Is), properties>;
}

// What it means, on a target that has no Pat for it.
multiclass Meaning<list<ValueType> results, list<ValueType> params, dag result, list<IntrinsicProperty> properties = Pure> {
  def "" : Intrinsic<results, params, properties>;
  def _meaning : Rewrite<Applied<!cast<Intrinsic>(NAME), params>.Is, result>;
}

// An operation that LLVM has no name for prints as a call of this intrinsic, with the constants after its own operands.
class Spelling<SDNode operation, Intrinsic call, list<int> constants = []> {
  SDNode Operation = operation;
  Intrinsic Call = call;
  list<int> Constants = constants;
}
multiclass NameOf<SDNode operation, list<ValueType> results, list<ValueType> params,
                  list<IntrinsicProperty> properties = Pure> {
  defm "" : AliasOf<operation, results, params, properties>;
  def _spelling : Spelling<operation, !cast<Intrinsic>(NAME)>;
}

// What to tell the user of an unknown intrinsic whose name starts so.
class Advice<list<string> prefixes, string text> {
  list<string> Prefixes = !foreach(prefix, prefixes, "llvm." # prefix);
  string Text = text;
}
