// Completion and search. They are a bundle of their own, which the first result does not wait for.

import { autocompletion, type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { keymap } from "@codemirror/view";

import { lookUp } from "../lanes/words";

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

export const aids = [
  autocompletion({ override: [complete], icons: false }),
  highlightSelectionMatches(),
  keymap.of(searchKeymap),
];
