// Findings, remarks and the outcomes of CHECK lines, on the lines that they are about.
// A style sheet draws the notes, so they are never part of the text that is selected or copied.

import { type EditorState, type Range, StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";

import { offset, type TextRange } from "./positions";

export interface LineAnnotation {
  range: TextRange;
  /** A `data-kind` of `static/findings.css`. A line takes its first annotation's. */
  kind: string;
  note: string;
  /** Whether the note has a row of its own, rather than trail the instruction. */
  prominent: boolean;
}

export const setAnnotations = StateEffect.define<LineAnnotation[]>();

export const annotations = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, { effects, changes, newDoc }) {
    const effect = effects.find((effect) => effect.is(setAnnotations));
    return effect ? decorate(newDoc, effect.value) : marks.map(changes);
  },
  // Outermost, or the diff's marks would cut an operand's outline in two.
  provide: (field) => EditorView.outerDecorations.from(field),
});

/** Where the first line of that kind starts. */
export function firstAnnotated(state: EditorState, kind: string): number | undefined {
  const mark = state.field(annotations).iter();
  while (mark.value) {
    if ((mark.value.spec as { attributes?: Record<string, string> }).attributes?.["data-kind"] === kind) return mark.from;
    mark.next();
  }
  return undefined;
}

function decorate(doc: Text, list: LineAnnotation[]): DecorationSet {
  const marks: Range<Decoration>[] = [];
  const lines = new Map<number, { first: LineAnnotation; notes: Set<string> }>();
  for (const annotation of list) {
    const [from, to] = [offset(doc, annotation.range.start), offset(doc, annotation.range.end)];
    const start = doc.lineAt(from).from;
    const line = lines.get(start) ?? { first: annotation, notes: new Set<string>() };
    lines.set(start, line);
    if (annotation.prominent !== line.first.prominent) continue;
    line.notes.add(annotation.note.replaceAll("`", ""));
    const isOperand = from < to && !doc.sliceString(from, to).includes(" ");
    if (isOperand) marks.push(Decoration.mark({ class: "marked-lane" }).range(from, to));
  }
  for (const [start, { first, notes }] of lines) {
    const note = [...notes].join(first.prominent ? "\n" : "; ");
    const attributes = { "data-kind": first.kind, "data-note": note, title: note };
    const style = first.prominent ? "annotated prominent" : "annotated";
    marks.push(Decoration.line({ class: style, attributes }).range(start));
  }
  return Decoration.set(marks, true);
}
