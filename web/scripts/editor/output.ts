import { getChunks, getOriginalDoc, originalDocChangeEffect, unifiedMergeView } from "@codemirror/merge";
import { Compartment, EditorState, type Extension, Transaction } from "@codemirror/state";
import { EditorView } from "@codemirror/view";

import { commonExtensions } from "./common";
import { diffByLines } from "./diff";
import { editing, Editor, fromPage } from "./editor";
import { foldAllPreambles } from "./folding";
import { smallPatch } from "./patch";
import { keepInView } from "./subject";

function diffFrom(original: string): Extension {
  // Lines wrap, or a change at the end of a long one would go unseen.
  return [unifiedMergeView({ original, diffConfig: { override: diffByLines }, mergeControls: false, syntaxHighlightDeletions: false }), EditorView.lineWrapping];
}

export class OutputEditor extends Editor {
  protected readonly view: EditorView;
  private readonly extensions: Extension;
  private readonly diff = new Compartment();
  private text = "";
  private original: string | undefined;

  constructor(parent: HTMLElement, onEdit: (text: string) => void) {
    super();
    const edited = (text: string) => {
      this.text = text;
      onEdit(text);
    };
    this.extensions = [commonExtensions("Output MIR"), editing(edited)];
    this.view = new EditorView({ parent, extensions: [this.extensions, this.diff.of([])] });
  }

  show(text: string, original: string | undefined): void {
    if (text === this.text && original === this.original) return;
    const { state } = this.view;
    const diff = original === undefined ? [] : diffFrom(original);
    const changes = text === this.text ? [] : smallPatch(state.doc, text);
    if (changes) {
      // The user may be typing here, so the selection and the history stay.
      const hadDiff = original !== undefined && this.original !== undefined;
      const patch = hadDiff ? smallPatch(getOriginalDoc(state), original) : undefined;
      const annotations = [fromPage.of(true), Transaction.addToHistory.of(false)];
      this.view.dispatch({ changes, annotations, effects: patch ? originalDocChangeEffect(state, patch) : [] });
      if (!patch && original !== this.original) this.view.dispatch({ effects: this.diff.reconfigure(diff) });
    } else {
      const fresh = EditorState.create({ doc: text, extensions: [this.extensions, this.diff.of(diff)] });
      const scroll = this.view.scrollSnapshot();
      this.view.setState(fresh.update({ effects: foldAllPreambles(fresh) }).state);
      this.view.dispatch({ effects: scroll });
    }
    this.text = text;
    this.original = original;
  }

  protected firstOfNote(body: number): number | undefined {
    const { state } = this.view;
    const change = getChunks(state)?.chunks.find(({ toB }) => toB > body);
    return change && Math.min(Math.max(change.fromB, body), state.doc.length);
  }

  revealFunction(name: string): void {
    const headings = [...this.text.matchAll(/^name: +['"]?(.*?)['"]?$/gm)];
    const heading = headings.find((match) => match[1] === name);
    if (!heading) return;
    this.view.dispatch({ effects: keepInView.of({ at: heading.index, y: "start" }) });
  }
}
