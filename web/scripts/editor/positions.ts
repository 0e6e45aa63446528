import type { Text } from "@codemirror/state";

// These mirror the types of the same names in `protocol/`.
export interface Position {
  line: number;
  column: number;
}
export interface TextRange {
  start: Position;
  end: Position;
}

/** Clamped, because the text may have changed since the engine read it. */
export function offset(doc: Text, { line, column }: Position): number {
  if (line >= doc.lines) return doc.length;
  const { from, to } = doc.line(line + 1);
  return Math.min(from + column, to);
}
