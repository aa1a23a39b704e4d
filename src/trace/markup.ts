// HTML in which whatever is put in stays text, unless it is markup made here.

export class Markup {
  constructor(readonly text: string) {}
}

type Piece = string | number | Markup | readonly Piece[];

function spell(piece: Piece): string {
  if (piece instanceof Markup) return piece.text;
  if (typeof piece === "object") return piece.map(spell).join("");
  return String(piece).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function markup(parts: TemplateStringsArray, ...pieces: Piece[]): Markup {
  return new Markup(parts.reduce((text, part, index) => text + spell(pieces[index - 1]) + part));
}
