// Explains the word under the pointer. The engine knows its meaning.

import { activateHover, type EditorView, hoverTooltip, keymap, type Tooltip } from "@codemirror/view";

import { type Answer, connections } from "./connection";
import { element } from "./dom";

export function lookUp(view: EditorView | undefined, completes: boolean, before: string, word: string, line = 0) {
  return new Promise<Answer | null>((resolve) => {
    const connection = view && connections.get(view);
    if (connection) connection.lookUp(completes, before, word, line, resolve);
    else resolve(null);
  });
}

/** What stands between backticks is code. */
function prose(tag: string, text: string): HTMLElement {
  const parts = text.split("`").map((part, index) => (index % 2 ? element("code", "", part) : part));
  return element(tag, "", ...parts);
}

async function explain(view: EditorView, position: number): Promise<Tooltip | null> {
  const { from, number, text } = view.state.doc.lineAt(position);
  const words = [...text.matchAll(/[%$]?\w[\w-]*/g)];
  const word = words.find(({ index, 0: found }) => from + index + found.length >= position);
  if (!word || from + word.index > position) return null;
  const before = text.slice(0, word.index);
  if (/[#;]/.test(before)) return null;
  const meaning = (await lookUp(view, false, before, word[0], number - 1))?.Meaning;
  if (!meaning) return null;
  const sentences = meaning.sentences.map((sentence) => prose("p", sentence));
  const formula = meaning.formula ? [element("code", "formula", meaning.formula)] : [];
  const dom = element("div", "meaning", prose("strong", meaning.title), ...formula, ...sentences);
  dom.role = "status";
  const start = from + word.index;
  return { pos: start, end: start + word[0].length, create: () => ({ dom }) };
}

function explainAtCursor(view: EditorView): boolean {
  activateHover(view, view.state.selection.main.head, 1, {
    until: (change) => change.docChanged || change.selection !== undefined,
  });
  return true;
}

export const words = [
  hoverTooltip(explain, { hideOnChange: true }),
  keymap.of([{ key: "F1", run: explainAtCursor }]),
];
