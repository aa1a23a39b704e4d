// Parses statements. One at the top level runs as soon as it is read, since the next may name its records;
// one within a multiclass, foreach or if is kept for when that runs.

import { coerce, constant, type Expr, late, TOP_FRAME } from "../expression.js";
import type { Store } from "../instance.js";
import { type Assignment, type Check, type ClassUse, type Parameter, Shape } from "../shape.js";
import type { Multiclass, MulticlassUse, Runner, Statement } from "../statements.js";
import { INT, isNumeric, listOf, STRING, typeText } from "../types.js";
import type { Rec } from "../values.js";
import type { Globals } from "./globals.js";
import type { TokenKind } from "./lexer.js";
import { Scope } from "./scope.js";
import type { Tokens } from "./tokens.js";
import { ValueParser } from "./value-parser.js";

const TOP_LEVEL_ONLY: readonly TokenKind[] = ["class", "multiclass", "defset", "deftype"];

export class StatementParser {
  private readonly values: ValueParser;
  private readonly runner: Runner;
  /** The enclosing `let`s, outermost first. */
  private lets: readonly Assignment[] = [];
  /** Where statements are kept, unless they run at once. */
  private block: Statement[] | undefined;
  /** `NAME`, within a multiclass. */
  private multiclassName: Expr | undefined;

  constructor(
    private readonly context: Store,
    private readonly tokens: Tokens,
    private readonly globals: Globals,
  ) {
    this.values = new ValueParser(context, tokens, globals);
    this.runner = globals.runner;
  }

  /** Reads and runs everything. */
  file(): void {
    while (!this.tokens.at("end")) this.statement();
  }

  private readonly readers: Partial<Record<TokenKind, (position: number) => void>> = {
    assert: () => this.emit(this.assert()),
    class: () => this.class(),
    def: (position) => this.def(position),
    defm: (position) => this.defm(position),
    defset: () => this.defset(),
    deftype: () => this.deftype(),
    defvar: () => this.defvar(),
    dump: (position) => this.emit(this.dump(position)),
    foreach: () => this.foreach(),
    if: () => this.if(),
    let: () => this.let(),
    multiclass: () => this.multiclass(),
  };

  statement(): void {
    const { tokens } = this;
    const { kind, position } = tokens;
    const read = this.readers[kind] ?? tokens.unexpected("a statement, such as class, def, defm or let");
    if (this.block && TOP_LEVEL_ONLY.includes(kind))
      this.context.fail(`a ${kind} cannot be inside a multiclass, foreach or if`, position);
    const { inBundle } = this.context;
    if (!this.block) this.context.inBundle = tokens.inBundle;
    tokens.descend();
    tokens.advance();
    read(position);
    this.context.inBundle = inBundle;
    tokens.ascend();
  }

  private emit(statement: Statement): void {
    if (this.block) this.block.push(statement);
    else statement(TOP_FRAME);
  }

  /** One statement, or several in braces. */
  private statements(): void {
    const { position } = this.tokens;
    if (!this.tokens.accept("{")) this.statement();
    else {
      while (!this.tokens.accept("}")) {
        if (this.tokens.at("end")) this.context.fail("this '{' has no '}'", position);
        this.statement();
      }
    }
  }

  private within<T>(scope: Scope, read: () => T): T {
    const outer = this.values.scope;
    this.values.scope = scope;
    const result = read();
    this.values.scope = outer;
    return result;
  }

  private innerScope(): Scope {
    return new Scope(this.context, this.values.scope);
  }

  private keptStatements(scope: Scope, block: Statement[] = []): Statement[] {
    const outer = this.block;
    this.block = block;
    this.within(scope, () => this.statements());
    this.block = outer;
    return block;
  }

  private class(): void {
    const { tokens, context, values } = this;
    const { position } = tokens;
    const name = tokens.expect("name", "the name of the class");
    const { types, forwardClasses } = this.globals;
    const earlier = types.own(name);
    if (earlier && !(earlier instanceof Shape)) this.context.fail(`'${name}' is the name of a type already`, position);
    if (earlier && !forwardClasses.delete(earlier)) {
      context.fail(`the class '${name}' is defined twice`, position, [
        context.note("the first is here", earlier.position),
      ]);
    }
    const shape = earlier ?? new Shape(context, name, true, position, values.scope.newLayout());
    shape.complete = false;
    types.set(name, shape);
    const scope = new Scope(context, values.scope, shape.layout, shape);
    scope.bind(
      "NAME",
      late(STRING, position, (frame) => (frame.record as Rec).nameForClasses(position)),
      position,
    );
    this.within(scope, () => {
      shape.parameters = this.parameters();
      this.recordBody(shape);
    });
    if (!shape.parameters.length && !shape.parents.length && !shape.fields.length) forwardClasses.add(shape);
  }

  private parameters(): Parameter[] {
    const { tokens, values } = this;
    const parameters: Parameter[] = [];
    if (!tokens.accept("<")) return parameters;
    do {
      const type = values.type();
      const { position } = tokens;
      const name = tokens.expect("name", "the name of a template argument");
      const fallback = tokens.accept("=")
        ? coerce(this.context, values.value(), type, `the template argument '${name}'`)
        : undefined;
      parameters.push({ name, type, slot: values.scope.layout?.slotCount ?? 0, optional: fallback !== undefined });
      // A default that mentions NAME says nothing of the argument that is given.
      values.scope.bindSlot(name, type, position, fallback).usesMulticlassName = false;
    } while (tokens.accept(","));
    tokens.expect(">", "',' or '>'");
    return parameters;
  }

  private recordBody(shape: Shape): void {
    const { tokens } = this;
    if (tokens.accept(":")) {
      do shape.inherit(this.values.classUse());
      while (tokens.accept(","));
    }
    for (const assignment of this.lets) shape.assign(assignment);
    if (!tokens.accept(";")) {
      tokens.expect("{", "'{' or ';'");
      this.within(this.innerScope(), () => {
        while (!tokens.accept("}")) this.bodyItem(shape);
      });
    }
    shape.complete = true;
  }

  private bodyItem(shape: Shape): void {
    const { tokens } = this;
    const { position } = tokens;
    if (tokens.accept("defvar")) this.defvar();
    else if (tokens.accept("assert")) shape.checks.push({ check: this.assert(), frame: shape.ownFrame });
    else if (tokens.accept("dump")) shape.checks.push({ check: this.dump(position), frame: shape.ownFrame });
    else {
      if (tokens.accept("let")) shape.assign(this.assignment("{", "}"));
      else this.field(shape);
      tokens.expect(";");
    }
  }

  private field(shape: Shape): void {
    const { tokens, values } = this;
    const lenient = tokens.accept("field");
    const type = values.type();
    const { position } = tokens;
    const name = tokens.expect("name", "the name of a field");
    if (name === "NAME") this.context.fail("NAME is reserved, and cannot be a field", position);
    if (values.scope.findOwn(name, position))
      this.context.fail(`'${name}' is a variable of this record already`, position);
    shape.declare(name, type, lenient, position);
    if (tokens.accept("=")) shape.assign({ name, bits: undefined, value: values.value(), position });
  }

  private assignment(open: TokenKind, close: TokenKind): Assignment {
    const { tokens, values } = this;
    const { position } = tokens;
    const name = tokens.expect("name", "the name of a field");
    const bits = tokens.accept(open) ? values.ranges(close).reverse() : undefined;
    tokens.expect("=");
    return { name, bits, value: values.value(), position };
  }

  /** The name of a def or defm, if it has one. */
  private objectName(): Expr | undefined {
    const { tokens } = this;
    if (tokens.at(":") || tokens.at(";") || tokens.at("{") || tokens.accept("?")) return undefined;
    return this.prefixed(this.values.value(true));
  }

  private prefixed(name: Expr): Expr {
    const prefix = this.multiclassName;
    return prefix && !name.usesMulticlassName ? this.values.paste([prefix, name], name.position) : name;
  }

  private def(keyword: number): void {
    const { context, values } = this;
    const written = this.objectName();
    const name = written ?? constant(context.anonymousName(), STRING, keyword);
    const known = typeof name.constant === "string" ? name.constant : "";
    if (this.globals.variables.own(known))
      context.fail(`'${known}' is the name of a global variable already`, name.position);
    const shape = new Shape(context, known, false, name.position, values.scope.newLayout());
    context.allocate(64, keyword);
    this.within(new Scope(context, values.scope, shape.layout, shape), () => this.recordBody(shape));
    this.emit(this.runner.def(shape, name, !written));
  }

  private defm(keyword: number): void {
    const { tokens, values } = this;
    const name = this.objectName() ?? this.prefixed(constant(this.context.anonymousName(), STRING, keyword));
    tokens.expect(":");
    const uses = [this.multiclassUse()];
    const classes: ClassUse[] = [];
    while (tokens.accept(",")) {
      const hidesClass = this.globals.multiclasses.own(tokens.text) && !this.globals.types.own(tokens.text);
      if (classes.length || (values.classNamed(tokens.text) && !hidesClass)) classes.push(values.classUse());
      else uses.push(this.multiclassUse());
    }
    tokens.expect(";");
    this.emit(this.runner.defm(name, uses, classes, this.lets, !this.block));
  }

  private multiclassUse(): MulticlassUse {
    const { position } = this.tokens;
    const name = this.tokens.expect("name", "the name of a multiclass");
    const hint = this.values.classNamed(name) ? "; a class is for def" : "";
    const multiclass =
      this.globals.multiclasses.get(name) ?? this.context.fail(`there is no multiclass '${name}'${hint}`, position);
    return { multiclass, args: this.values.templateArguments(multiclass, position), position };
  }

  private multiclass(): void {
    const { tokens, context, values } = this;
    const { position } = tokens;
    const name = tokens.expect("name", "the name of the multiclass");
    const earlier = this.globals.multiclasses.own(name);
    if (earlier)
      context.fail(`the multiclass '${name}' is defined twice`, position, [
        context.note("the first is here", earlier.position),
      ]);
    const multiclass: Multiclass = { name, position, layout: values.scope.newLayout(), parameters: [], body: [] };
    this.globals.multiclasses.set(name, multiclass);
    const scope = new Scope(context, values.scope, multiclass.layout);
    const ownName = scope.bindSlot("NAME", STRING, position);
    ownName.usesMulticlassName = true;
    this.within(scope, () => {
      multiclass.parameters = this.parameters();
      if (tokens.accept(":")) {
        do multiclass.body.push(this.runner.expansion(this.multiclassUse(), ownName));
        while (tokens.accept(","));
        if (tokens.accept(";")) return;
      }
      if (!tokens.at("{")) tokens.unexpected("'{'");
      this.multiclassName = ownName;
      this.keptStatements(this.innerScope(), multiclass.body);
      this.multiclassName = undefined;
    });
  }

  private let(): void {
    const outer = this.lets;
    const lets = [...outer];
    do lets.push(this.assignment("<", ">"));
    while (this.tokens.accept(","));
    this.context.allocate(lets.length, this.tokens.position);
    this.tokens.expect("in", "',' or 'in'");
    this.lets = lets;
    this.within(this.tokens.at("{") ? this.innerScope() : this.values.scope, () => this.statements());
    this.lets = outer;
  }

  private foreach(): void {
    const { tokens, values } = this;
    const { position } = tokens;
    const name = tokens.expect("name", "the name of a variable");
    tokens.expect("=");
    const list = this.iterated();
    if (list.type.kind !== "list")
      this.context.fail(`foreach needs a list or a range, not a value of type ${typeText(list.type)}`, list.position);
    tokens.expect("in");
    const layout = values.scope.newLayout();
    const scope = new Scope(this.context, values.scope, layout);
    scope.isLoop = true;
    scope.bindSlot(name, list.type.element, position);
    this.emit(this.runner.foreach(layout, list, this.keptStatements(new Scope(this.context, scope))));
  }

  private iterated(): Expr {
    const { tokens, values } = this;
    const { position } = tokens;
    if (tokens.accept("{")) return constant(values.ranges("}"), listOf(INT), position);
    const first = values.value();
    return isNumeric(first.type) ? constant(values.range(first), listOf(INT), position) : first;
  }

  private if(): void {
    const condition = this.values.value();
    this.tokens.expect("then");
    const whenTrue = this.keptStatements(this.innerScope());
    const whenFalse = this.tokens.accept("else") ? this.keptStatements(this.innerScope()) : [];
    this.emit(this.runner.if(condition, whenTrue, whenFalse));
  }

  private variableName(scope?: Scope): string {
    const { position } = this.tokens;
    const name = this.tokens.expect("name", "the name of a variable");
    if (!scope?.outer && this.context.defs.own(name))
      this.context.fail(`'${name}' is the name of a record already`, position);
    if (scope?.shape?.fieldType(name)) this.context.fail(`'${name}' is a field of this record already`, position);
    this.tokens.expect("=");
    return name;
  }

  private defvar(): void {
    const { position } = this.tokens;
    const { scope } = this.values;
    const name = this.variableName(scope);
    if (scope.outer) scope.define(name, this.values.value(), position);
    else this.defineGlobal(name, this.values.value(), position);
    this.tokens.expect(";");
  }

  private defineGlobal(name: string, value: Expr, position: number): void {
    if (this.globals.variables.own(name)) this.context.fail(`'${name}' is defined twice in this scope`, position);
    this.globals.variables.set(name, value);
  }

  private defset(): void {
    const { tokens, values } = this;
    const start = tokens.position;
    const type = values.type();
    if (type.kind !== "list" || type.element.kind !== "record")
      this.context.fail("the type of a defset must be a list of a class", start);
    const { position } = tokens;
    const name = this.variableName();
    if (!tokens.at("{")) tokens.unexpected("'{'");
    const members = this.runner.collect(type.element, () => this.statements());
    this.defineGlobal(name, constant(members, type, position), position);
  }

  private deftype(): void {
    const { tokens, values } = this;
    const { position } = tokens;
    const name = tokens.expect("name", "the name of the type");
    if (this.globals.types.own(name)) this.context.fail(`'${name}' is the name of a type already`, position);
    tokens.expect("=");
    const start = tokens.position;
    const type = values.type();
    if (type.kind === "record") this.context.fail("deftype cannot rename a class", start);
    this.globals.types.set(name, type);
    tokens.expect(";");
  }

  private assert(): Check {
    const condition = this.values.value();
    this.tokens.expect(",");
    const message = this.values.value();
    this.tokens.expect(";");
    return this.runner.assert(condition, message);
  }

  private dump(position: number): Check {
    const message = this.values.value();
    this.tokens.expect(";");
    return this.runner.dump(message, position);
  }
}
