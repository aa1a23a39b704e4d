// PTX text to a syntax tree. Debug sections and hints are read past; anything else unknown is a located error.

import type { Triple } from "../backend.js";
import { MAX_NESTING, parseCount, parseList, parseOperand, parseScalar } from "./expressions.js";
import type { Lexer } from "./lexer.js";
import { refusalOf } from "./refusals.js";
import type { FunctionHead, Operand, PtxModule, Scalar, Statement, Variable } from "./syntax.js";
import { SPACES, TYPES, type Type } from "./types.js";

const LINKAGES = [".visible", ".extern", ".weak", ".common"];
const VARIABLE_SPACES = ["reg", ...Object.keys(SPACES)].map((space) => `.${space}`);

export function parsePtx(lexer: Lexer): PtxModule {
  const module: PtxModule = { variables: [], functions: [], aliases: new Map() };
  if (!lexer.accept(".version")) lexer.expected("'.version', which starts every PTX module");
  lexer.next();
  while (lexer.token) {
    if (skipAnnotation(lexer)) continue;
    if (lexer.accept(".target")) {
      do lexer.word("a target");
      while (lexer.accept(","));
    } else if (lexer.accept(".address_size")) {
      if (!lexer.accept("64")) lexer.fail("the simulator supports only 64-bit addresses");
    } else if (lexer.accept(".alias")) {
      const [alias, original] = parseList(lexer, ";", () => lexer.word("a function"));
      module.aliases.set(alias, original);
    } else parseDefinition(lexer, module);
  }
  return module;
}

/** Only the kernels' heads, from a module that may use any feature of PTX. */
export function parseKernelHeads(lexer: Lexer): FunctionHead[] {
  const heads = new Map<string, FunctionHead>();
  while (lexer.token) {
    if (lexer.token === ".entry") {
      const head = parseHead(lexer);
      if (lexer.accept("{")) heads.set(head.name, head);
    } else lexer.next();
  }
  return [...heads.values()];
}

function parseDefinition(lexer: Lexer, module: PtxModule): void {
  const isExtern = LINKAGES.includes(lexer.token) && lexer.next() === ".extern";
  if (lexer.token === ".entry" || lexer.token === ".func") {
    const head = parseHead(lexer);
    module.functions.push(lexer.accept(";") ? head : { ...head, body: parseBlock(lexer, 0) });
    lexer.lines.endFunction();
  } else if ([".global", ".const", ".shared"].includes(lexer.token)) {
    for (const variable of parseVariables(lexer, isExtern)) module.variables.push(variable);
  } else lexer.expected("a function or a variable");
}

function skipAnnotation(lexer: Lexer): boolean {
  if (lexer.token === ".file") lexer.lines.file(lexer.skipLine());
  else if (lexer.token === ".loc") lexer.lines.loc(lexer.skipLine());
  else if (lexer.token === ".pragma") skipPast(lexer, ";");
  else if (lexer.token === ".section") skipPast(lexer, "}");
  else return false;
  return true;
}

function skipPast(lexer: Lexer, end: string): void {
  while (lexer.token && lexer.token !== end) lexer.next();
  lexer.expect(end);
}

function parseHead(lexer: Lexer): FunctionHead {
  const isKernel = lexer.next() === ".entry";
  const parseParameter = () => {
    if (lexer.token !== ".param" && (isKernel || lexer.token !== ".reg")) lexer.expected("'.param'");
    return parseDeclarator(lexer, parseSpecifiers(lexer, false));
  };
  const results = !isKernel && lexer.accept("(") ? parseList(lexer, ")", parseParameter) : [];
  const { position } = lexer;
  const name = lexer.word("the function's name");
  const parameters = lexer.accept("(") ? parseList(lexer, ")", parseParameter) : [];
  const directives = new Map<string, Triple>();
  while (lexer.token.startsWith(".")) {
    if (skipAnnotation(lexer)) continue;
    const directive = lexer.next();
    const counts = /^\d/.test(lexer.token) ? [parseCount(lexer)] : [];
    while (lexer.accept(",")) counts.push(parseCount(lexer));
    const [x = 1, y = 1, z = 1] = counts;
    directives.set(directive, [x, y, z]);
  }
  const maxThreads = directives.get(".maxntid")?.reduce((product, size) => product * size);
  const [requiredBlock, size] = [directives.get(".reqntid"), directives.get(".reqnctapercluster")];
  const clusters = size && { size, areCounted: directives.has(".blocksareclusters") };
  return { name, isKernel, results, parameters, maxThreads, requiredBlock, clusters, position };
}

type Specifiers = Pick<Variable, "space" | "type" | "lanes" | "align" | "isExtern" | "isPointer">;

function parseSpecifiers(lexer: Lexer, isExtern: boolean): Specifiers {
  const space = lexer.next().slice(1) as Variable["space"];
  let type: Type | undefined;
  let align: number | undefined;
  let lanes = 1;
  let isPointer = false;
  while (lexer.token.startsWith(".")) {
    const { position } = lexer;
    const word = lexer.next().slice(1);
    if (word === "align") {
      const count = parseCount(lexer);
      if (!Number.isInteger(Math.log2(count))) lexer.fail("an alignment must be a power of two", position);
      // After `.ptr`, the space and the alignment describe what is pointed to.
      if (!isPointer) align = count;
    } else if (word === "v2" || word === "v4") lanes = Number(word[1]);
    else if (word === "ptr") isPointer = true;
    else if (word === "attribute") skipPast(lexer, ")");
    else if (!isPointer) type = TYPES.get(word) ?? lexer.fail(`the type .${word} is unknown or unsupported`, position);
  }
  if (!type) lexer.expected("a type");
  if (type.kind === "predicate" && space !== "reg") lexer.fail("only a register can be a predicate");
  return { space, type, lanes, align: align ?? Math.ceil(type.bits / 8) * lanes, isExtern, isPointer };
}

function parseVariables(lexer: Lexer, isExtern: boolean): Variable[] {
  const specifiers = parseSpecifiers(lexer, isExtern);
  return parseList(lexer, ";", () => parseDeclarator(lexer, specifiers));
}

function parseDeclarator(lexer: Lexer, specifiers: Specifiers): Variable {
  const { position } = lexer;
  const name = lexer.word("a name");
  const closedCount = (close: string) => {
    const count = lexer.token === close ? 0 : parseCount(lexer);
    lexer.expect(close);
    return count;
  };
  const range = lexer.accept("<") ? closedCount(">") : undefined;
  const lengths: number[] = [];
  while (lexer.accept("[")) lengths.push(closedCount("]"));
  const isArray = lengths.length > 0;
  if (isArray && specifiers.space === "reg") lexer.fail("a register can't be an array", position);
  if (lengths.length > MAX_NESTING) lexer.fail("this array has too many dimensions", position);
  if (specifiers.lanes > 1) lengths.push(specifiers.lanes);
  let initializer: Scalar[] | undefined;
  if (lexer.accept("=")) {
    if (specifiers.space !== "global" && specifiers.space !== "const")
      lexer.fail(`a .${specifiers.space} variable can't have an initialiser`, position);
    initializer = [];
    const count = parseInitializer(lexer, lengths, 0, initializer);
    if (lengths[0] === 0) lengths[0] = count;
  }
  const size = lengths.reduce((product, length) => product * length, Math.ceil(specifiers.type.bits / 8));
  return { kind: "variable", ...specifiers, name, size, isArray, range, initializer, position };
}

/** Puts the elements into `values` from `start` on, and returns the length of the outermost list. */
function parseInitializer(lexer: Lexer, lengths: readonly number[], start: number, values: Scalar[]): number {
  if (lengths.length === 0) {
    values[start] = parseScalar(lexer);
    return 1;
  }
  const [length, ...inner] = lengths;
  const stride = inner.reduce((product, each) => product * each, 1);
  let count = 0;
  lexer.expect("{");
  parseList(lexer, "}", () => {
    if (length > 0 && count === length) lexer.fail(`the initialiser has more than ${length} elements`);
    parseInitializer(lexer, inner, start + stride * count++, values);
  });
  return count;
}

function parseBlock(lexer: Lexer, depth: number): Statement[] {
  if (depth > MAX_NESTING) lexer.fail("these blocks are nested too deeply");
  const body: Statement[] = [];
  lexer.expect("{");
  while (!lexer.accept("}")) {
    if (skipAnnotation(lexer) || lexer.accept(";")) continue;
    if (lexer.token === "{") body.push({ kind: "block", body: parseBlock(lexer, depth + 1) });
    else if (VARIABLE_SPACES.includes(lexer.token)) for (const each of parseVariables(lexer, false)) body.push(each);
    else body.push(parseLabelOrInstruction(lexer));
  }
  return body;
}

function parseLabelOrInstruction(lexer: Lexer): Statement {
  const guard = lexer.accept("@") ? parseScalar(lexer) : undefined;
  const { position } = lexer;
  let word = lexer.word("an instruction");
  if (!guard && lexer.accept(":")) {
    let targets: Operand[] | undefined;
    if (lexer.accept(".branchtargets")) targets = parseList(lexer, ";", () => parseScalar(lexer));
    else if (lexer.token === ".callprototype" || lexer.token === ".calltargets") skipPast(lexer, ";");
    return { kind: "label", name: word, targets, position };
  }
  while (/^\.[a-z]/i.test(lexer.token)) word += lexer.next();
  const refusal = refusalOf(word);
  if (refusal) lexer.fail(refusal, position);
  lexer.lines.instruction(position);
  const inCall = word.split(".", 1)[0] === "call";
  const operands = parseList(lexer, ";", () => parseOperand(lexer, inCall));
  return { kind: "instruction", mnemonic: word, guard, operands, position };
}
