import { isolateHistory } from "@codemirror/commands";
import { lintGutter } from "@codemirror/lint";
import { EditorView, highlightActiveLine, placeholder } from "@codemirror/view";

import { commonExtensions } from "./common";
import { editing, Editor, fromPage } from "./editor";

export class InputEditor extends Editor {
  protected readonly view: EditorView;

  constructor(parent: HTMLElement, text: string, onEdit: (text: string) => void) {
    super();
    const extensions = [
      lintGutter(),
      commonExtensions("Input MIR"),
      editing(onEdit),
      highlightActiveLine(),
      placeholder("Paste a .mir file, a dump, a diff or a few instructions, or drop a log."),
    ];
    this.view = new EditorView({ parent, doc: text, extensions });
  }

  setText(text: string): void {
    const { doc } = this.view.state;
    if (text === doc.toString()) return;
    this.view.dispatch({
      changes: { from: 0, to: doc.length, insert: text },
      selection: { anchor: 0 },
      scrollIntoView: true,
      annotations: [fromPage.of(true), isolateHistory.of("full")],
    });
  }
}
