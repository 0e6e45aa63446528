import { unifiedMergeView } from "@codemirror/merge";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";

import { commonExtensions } from "./common";
import { foldAllPreambles } from "./folding";

/** Past these the diff turns coarse, rather than hold up typing. */
const diffConfig = { scanLimit: 5000, timeout: 100 };

function diffFrom(original: string): Extension {
  // Lines wrap, or a change at the end of a long one would go unseen.
  return [unifiedMergeView({ original, diffConfig, mergeControls: false }), EditorView.lineWrapping];
}

export class OutputEditor {
  private readonly view: EditorView;
  private readonly extensions = [commonExtensions("Output MIR"), EditorState.readOnly.of(true)];
  private text = "";
  private original: string | undefined;

  constructor(parent: HTMLElement) {
    this.view = new EditorView({ parent, extensions: this.extensions });
  }

  show(text: string, original: string | undefined): void {
    if (text === this.text && original === this.original) return;
    this.text = text;
    this.original = original;

    const diff = original === undefined ? [] : diffFrom(original);
    const state = EditorState.create({ doc: text, extensions: [this.extensions, diff] });
    const scroll = this.view.scrollSnapshot();
    this.view.setState(state.update({ effects: foldAllPreambles(state) }).state);
    this.view.dispatch({ effects: scroll });
  }

  revealFunction(name: string): void {
    const headings = [...this.text.matchAll(/^name: +['"]?(.*?)['"]?$/gm)];
    const heading = headings.find((match) => match[1] === name);
    if (!heading) return;
    this.view.dispatch({ effects: EditorView.scrollIntoView(heading.index, { y: "start" }) });
  }
}
