import { isolateHistory } from "@codemirror/commands";
import { lintGutter } from "@codemirror/lint";
import { Transaction } from "@codemirror/state";
import { EditorView, highlightActiveLine, placeholder } from "@codemirror/view";

import { firstAnnotated } from "./annotations";
import { commonExtensions } from "./common";
import { editing, Editor, fromPage, type OnEdit } from "./editor";
import { keepInView } from "./subject";

export class InputEditor extends Editor {
  protected readonly view: EditorView;

  constructor(parent: HTMLElement, onEdit: OnEdit, isSource: boolean) {
    super();
    const extensions = [
      lintGutter(),
      commonExtensions(isSource ? "Source for llc" : "Input MIR"),
      editing(onEdit),
      highlightActiveLine(),
      placeholder(isSource ? "Paste LLVM IR or MIR." : "Paste a .mir file, a dump, a diff or a few instructions, or drop a log."),
    ];
    this.view = new EditorView({ parent, extensions });
  }

  protected firstOfNote(): number | undefined {
    return firstAnnotated(this.view.state, "remark");
  }

  setText(text: string): void {
    const { doc } = this.view.state;
    if (text === doc.toString()) return;
    this.view.dispatch({
      changes: { from: 0, to: doc.length, insert: text },
      selection: { anchor: 0 },
      effects: keepInView.of({ at: 0, y: "start" }),
      annotations: [fromPage.of(true), isolateHistory.of("full"), Transaction.addToHistory.of(doc.length > 0)],
    });
  }
}
