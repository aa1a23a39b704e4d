// A launch's results as text: a short table for people, or every element as JSON.

import { elementAt, spell, spellAsJson } from "./elements.js";
import type { BufferResult, LaunchResult } from "./run-launch.js";

const SHOWN_ELEMENTS = 8;
const SHOWN_MISMATCHES = 5;

export function formatJson({ buffers, kernelMilliseconds }: LaunchResult): string {
  const arrays = buffers.map(({ argument: { type }, data }) => {
    const elements = Array.from({ length: data.length }, (_, at) => spellAsJson(type, elementAt(type, data, at)));
    return `\n[${elements.join(",")}]`;
  });
  const time = kernelMilliseconds === undefined ? "" : `, "kernelMilliseconds": ${kernelMilliseconds}`;
  return `{"buffers": [${arrays.join(",")}\n]${time}}\n`;
}

export function formatTable({ buffers, kernelMilliseconds }: LaunchResult): string {
  const rows = [["arg", "type", "expect", "contents"], ...buffers.map(rowOf)];
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const lines = rows.map((row) => row.map((cell, column) => cell.padEnd(widths[column])).join("  "));
  if (kernelMilliseconds !== undefined) lines.push(`kernel time: ${kernelMilliseconds.toFixed(3)} ms`);
  return lines.map((line) => `${line.trimEnd()}\n`).join("");
}

function rowOf({ index, argument: { type, expect }, data, mismatches }: BufferResult): string[] {
  const length = Math.min(data.length, SHOWN_ELEMENTS);
  const shown = Array.from({ length }, (_, at) => spell(type, elementAt(type, data, at)));
  if (data.length > length) shown.push("...");
  const verdict = mismatches.length > 0 ? `${mismatches.length} wrong` : "ok";
  return [String(index), `${type.name}[${data.length}]`, expect ? verdict : "-", shown.join(" ")];
}

/** One message for each buffer that isn't as expected. */
export function describeMismatches({ buffers }: LaunchResult): string[] {
  return buffers.flatMap(({ index, argument: { type, expect }, data, mismatches }) => {
    if (!expect || mismatches.length === 0) return [];
    const lines = mismatches.slice(0, SHOWN_MISMATCHES).map((at) => {
      const [got, want] = [data, expect].map((array) => spell(type, elementAt(type, array, at)));
      return `\n  [${at}] is ${got}, expected ${want}`;
    });
    return `argument ${index} differs from "expect" in ${mismatches.length} of ${data.length} elements${lines.join("")}`;
  });
}
