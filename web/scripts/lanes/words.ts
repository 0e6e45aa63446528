// Explains the word under the pointer, and completes the one being typed. The engine knows both.

import { autocompletion, type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";
import { activateHover, type EditorView, hoverTooltip, keymap, type Tooltip } from "@codemirror/view";

import { type Answer, connections } from "./connection";
import { element } from "./dom";

function lookUp(view: EditorView | undefined, completes: boolean, before: string, word: string) {
  return new Promise<Answer | null>((resolve) => {
    const connection = view && connections.get(view);
    if (connection) connection.lookUp(completes, before, word, resolve);
    else resolve(null);
  });
}

/** What stands between backticks is code. */
function prose(tag: string, text: string): HTMLElement {
  const parts = text.split("`").map((part, index) => (index % 2 ? element("code", "", part) : part));
  return element(tag, "", ...parts);
}

async function explain(view: EditorView, position: number): Promise<Tooltip | null> {
  const { from, text } = view.state.doc.lineAt(position);
  const words = [...text.matchAll(/[%$]?\w[\w-]*/g)];
  const word = words.find(({ index, 0: found }) => from + index + found.length >= position);
  if (!word || from + word.index > position) return null;
  const before = text.slice(0, word.index);
  if (/[#;]/.test(before)) return null;
  const meaning = (await lookUp(view, false, before, word[0]))?.Meaning;
  if (!meaning) return null;
  const sentences = meaning.sentences.map((sentence) => prose("p", sentence));
  const dom = element("div", "meaning", prose("strong", meaning.title), ...sentences);
  dom.role = "status";
  const start = from + word.index;
  return { pos: start, end: start + word[0].length, create: () => ({ dom }) };
}

async function complete({ state, pos, explicit, view }: CompletionContext): Promise<CompletionResult | null> {
  const typed = state.sliceDoc(state.doc.lineAt(pos).from, pos);
  const word = /[\w-]*$/.exec(typed)?.[0] ?? "";
  if (!explicit && word.length < 2 && !/%\w+[.:]\w?$/.test(typed)) return null;
  const before = typed.slice(0, typed.length - word.length);
  const options = (await lookUp(view, true, before, word))?.Completions ?? [];
  // After a whole word, Enter should start a new line.
  if (!explicit && options.some(({ label }) => label === word)) return null;
  return { from: pos - word.length, options, filter: false };
}

function explainAtCursor(view: EditorView): boolean {
  activateHover(view, view.state.selection.main.head, 1, {
    until: (change) => change.docChanged || change.selection !== undefined,
  });
  return true;
}

export const words = [
  hoverTooltip(explain, { hideOnChange: true }),
  autocompletion({ override: [complete], icons: false }),
  keymap.of([{ key: "F1", run: explainAtCursor }]),
];
