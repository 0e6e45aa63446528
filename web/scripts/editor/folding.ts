// Folds what surrounds a function's body: llc prints some seventy lines of properties before each.

import {
  codeFolding,
  foldEffect,
  foldGutter,
  foldKeymap,
  foldService,
} from "@codemirror/language";
import type { EditorState, StateEffect, Text } from "@codemirror/state";
import { keymap } from "@codemirror/view";

interface Range {
  from: number;
  to: number;
}

/** The properties after a `name:` line, or the IR module after a `--- |` line. */
function foldAfter(doc: Text, lineNumber: number): Range | null {
  const opening = doc.line(lineNumber);
  if (!/^(name:|--- \|)/.test(opening.text)) return null;
  let last = lineNumber;
  while (last < doc.lines && !/^(body:|name:|\.\.\.|---)/.test(doc.line(last + 1).text)) last++;
  return last > lineNumber + 1 ? { from: opening.to, to: doc.line(last).to } : null;
}

export function foldAllPreambles({ doc }: EditorState): StateEffect<Range>[] {
  const effects = [];
  for (let lineNumber = 1; lineNumber <= doc.lines; lineNumber++) {
    const range = foldAfter(doc, lineNumber);
    if (range) effects.push(foldEffect.of(range));
  }
  return effects;
}

export const folding = [
  foldService.of(({ doc }, lineStart) => foldAfter(doc, doc.lineAt(lineStart).number)),
  codeFolding({ placeholderText: "⋯" }),
  foldGutter(),
  keymap.of(foldKeymap),
];
