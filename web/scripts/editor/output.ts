import { unifiedMergeView } from "@codemirror/merge";
import { Compartment, EditorState, type Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";

import { commonExtensions } from "./common";
import { editing, Editor } from "./editor";
import { foldAllPreambles } from "./folding";

/** Past these the diff turns coarse, rather than hold up typing. */
const diffConfig = { scanLimit: 5000, timeout: 100 };

function diffFrom(original: string): Extension {
  // Lines wrap, or a change at the end of a long one would go unseen.
  return [unifiedMergeView({ original, diffConfig, mergeControls: false }), EditorView.lineWrapping];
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
    const diff = original === undefined ? [] : diffFrom(original);
    if (text !== this.text) {
      const extensions = [this.extensions, this.diff.of(diff)];
      const state = EditorState.create({ doc: text, extensions });
      const scroll = this.view.scrollSnapshot();
      this.view.setState(state.update({ effects: foldAllPreambles(state) }).state);
      this.view.dispatch({ effects: scroll });
    } else if (original !== this.original) {
      // The user may be typing here, so the selection and the history stay.
      this.view.dispatch({ effects: this.diff.reconfigure(diff) });
    }
    this.text = text;
    this.original = original;
  }

  revealFunction(name: string): void {
    const headings = [...this.text.matchAll(/^name: +['"]?(.*?)['"]?$/gm)];
    const heading = headings.find((match) => match[1] === name);
    if (!heading) return;
    this.view.dispatch({ effects: EditorView.scrollIntoView(heading.index, { y: "start" }) });
  }
}
