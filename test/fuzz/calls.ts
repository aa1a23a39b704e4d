// Device functions. The variables that a body reads become its parameters, and some that it writes its result.

import { Kind, structType, voidType } from "../../ir/core/types.js";
import type { Site } from "./scene.js";
import type { WriteStatement } from "./statements.js";
import { type Variable, Writer } from "./writer.js";

interface Parameter {
  readonly variable: Variable;
  readonly name: string;
  readonly byval: boolean;
  /** The type and the attributes. */
  readonly head: string;
}

function parameterFor({ random }: Site, variable: Variable, name: string): Parameter {
  const { type, home } = variable;
  const byval = home === "memory" && type.isAggregate && random.oneIn(2);
  const extension = type.kind === Kind.Int && type.bits < 32 ? random.pick(["", " signext", " zeroext"]) : "";
  return { variable, name, byval, head: byval ? `ptr byval(${type})` : `${type}${extension}` };
}

export const call: WriteStatement = (site, { seed, bodies: [body] }, writeBody) => {
  const { scene, random } = site;
  const name = `@f${seed.toString(36)}`;
  const linkage = random.pick(["", "internal ", "internal "]);
  const attributes = random.pick(["", "", "noinline ", "noinline ", "alwaysinline "]);
  const [recurses, isIndirect] = [6, 6].map((odds) => random.oneIn(odds));
  const isRepeated = random.oneIn(3);
  const resultCount = 1 + random.below(3);
  const parameters: Parameter[] = [];
  const writer: Writer = new Writer((variable) => {
    const parameter = parameterFor(site, variable, writer.name());
    parameters.push(parameter);
    return parameter.byval ? { address: parameter.name } : { value: parameter.name };
  });
  const exit = writer.block();
  writeBody({ ...site, writer, uniform: site.uniform && !recurses, exits: [exit] }, body);

  const results = [...writer.written.values()].filter((each) => !each.name.startsWith("counter")).slice(-resultCount);
  const types = results.map(({ type }) => type);
  const result = types.length > 1 ? structType(types) : (types[0] ?? voidType);
  const invoke = (caller: Writer, callee: string, args: string, kept = results.length) => {
    const text = `call ${result} ${callee}(${args})`;
    if (result === voidType) return caller.run(text);
    const value = caller.emit(text);
    for (const [index, variable] of results.slice(0, kept).entries())
      caller.write(variable, types.length > 1 ? caller.emit(`extractvalue ${result} ${value}, ${index}`) : value);
  };
  if (recurses) {
    const deeper = writer.block();
    writer.branch(writer.emit("icmp ne i32 %depth, 0"), deeper, exit);
    writer.enter(deeper);
    // The parameters aren't all known until the function is finished.
    invoke(writer, name, `PARAMETERS i32 ${writer.emit("sub i32 %depth, 1")}`, 1);
  }
  writer.jump(exit);
  writer.enter(exit);
  const values = results.map((variable) => writer.read(variable));
  const packed = () =>
    values.reduce(
      (into, value, i) => writer.emit(`insertvalue ${result} ${into}, ${types[i]} ${value}, ${i}`),
      "poison",
    );
  writer.end(result === voidType ? "ret void" : `ret ${result} ${types.length > 1 ? packed() : values[0]}`, []);
  const text = writer.finish();
  const list = parameters.map(({ head, name }) => `${head} ${name}`);
  const signature = `${result} ${name}(${[...list, ...(recurses ? ["i32 %depth"] : [])].join(", ")})`;
  const passedOn = list.map((each) => `${each}, `).join("");
  scene.functions.push(
    `define ${linkage}${signature} ${attributes}convergent {\n${text.replace("PARAMETERS ", passedOn)}}\n`,
  );

  const caller = site.writer;
  for (let round = isRepeated ? 2 : 1; round > 0; round--) {
    const args = parameters.map(
      ({ variable, byval, head }) => `${head} ${byval ? caller.addressOf(variable) : caller.read(variable)}`,
    );
    if (recurses) args.push("i32 2");
    const isLaunched = () => caller.emit(`icmp ne i32 ${caller.read(scene.argument)}, 0`);
    const callee = isIndirect ? caller.emit(`select i1 ${isLaunched()}, ptr ${name}, ptr null`) : name;
    invoke(caller, callee, args.join(", "));
  }
};
