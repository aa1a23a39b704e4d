// Draws the nodes that a rule covers as a tree in SVG, with the root at the bottom, where values flow to.

import type { TraceNode } from "./format.js";
import { type Markup, markup } from "./markup.js";

const CHARACTER_WIDTH = 7.3;
const LONGEST_LABEL = 22;
const BOX_HEIGHT = 22;
const ROW_HEIGHT = 42;
const GAP = 10;

interface Box {
  readonly label: string;
  readonly isCovered: boolean;
  readonly children: readonly Box[];
  readonly width: number;
  /** The room that it needs with all that is above it. */
  readonly span: number;
  readonly rows: number;
}

function measure(nodes: readonly TraceNode[], operand: number | string): Box {
  const node = typeof operand === "number" ? nodes[operand] : undefined;
  const whole = node ? `${node.operation}${node.type === "void" ? "" : ` ${node.type}`}` : String(operand);
  const label = whole.length > LONGEST_LABEL ? `${whole.slice(0, LONGEST_LABEL - 1)}…` : whole;
  const children = node?.operands.map((child) => measure(nodes, child)) ?? [];
  const width = Math.ceil(label.length * CHARACTER_WIDTH) + 14;
  const span = Math.max(width + GAP, spanOf(children));
  return {
    label,
    isCovered: !!node,
    children,
    width,
    span,
    rows: 1 + Math.max(0, ...children.map(({ rows }) => rows)),
  };
}

function spanOf(boxes: readonly Box[]): number {
  return boxes.reduce((sum, { span }) => sum + span, 0);
}

function draw({ label, isCovered, children, width, span }: Box, left: number, top: number): Markup {
  const middle = left + span / 2;
  let next = middle - spanOf(children) / 2;
  const above = children.map((child) => {
    const edge = markup`<path d="M${middle} ${top}L${next + child.span / 2} ${top - ROW_HEIGHT + BOX_HEIGHT}"/>`;
    const drawn = draw(child, next, top - ROW_HEIGHT);
    next += child.span;
    return [edge, drawn];
  });
  const shape = markup`x="${middle - width / 2}" y="${top}" width="${width}" height="${BOX_HEIGHT}" rx="5"`;
  const box = markup`<rect class="${isCovered ? "covered" : "input"}" ${shape}/>`;
  return markup`${above}${box}<text x="${middle}" y="${top + 15}">${label}</text>`;
}

export function drawGraph(nodes: readonly TraceNode[]): Markup {
  const root = measure(nodes, 0);
  const top = (root.rows - 1) * ROW_HEIGHT + 1;
  const size = markup`width="${root.span}" viewBox="0 0 ${root.span} ${top + BOX_HEIGHT + 1}"`;
  return markup`<svg ${size} role="img" aria-label="The nodes that this rule covers">${draw(root, 0, top)}</svg>`;
}
