import { history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { type Diagnostic, lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { Annotation } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, placeholder } from "@codemirror/view";

import { commonExtensions } from "./common";

// These mirror the types of the same names in `protocol/`.
interface Position {
  line: number;
  column: number;
}
interface TextRange {
  start: Position;
  end: Position;
}
interface Problem {
  severity: "note" | "warning" | "error";
  range: TextRange | null;
  message: string;
  help: string | null;
}

/** Marks a change that the page made, and so need not be told of. */
const fromPage = Annotation.define<boolean>();

/** Takes many lines that arrive as if typed. Left to the browser, a long file freezes the page. */
const bulkInput = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    if (inputType !== "insertText" || !data?.includes("\n")) return false;
    // The browser's selection, since the editor may not have seen its latest change yet.
    const range = getSelection()?.getRangeAt(0);
    if (!range) return false;
    const from = view.posAtDOM(range.startContainer, range.startOffset);
    const to = view.posAtDOM(range.endContainer, range.endOffset);
    const insert = view.state.toText(data);
    view.dispatch({
      changes: { from, to, insert },
      selection: { anchor: from + insert.length },
      userEvent: "input",
      scrollIntoView: true,
    });
    return true;
  },
});

export class InputEditor {
  private readonly view: EditorView;

  constructor(parent: HTMLElement, text: string, onEdit: (text: string) => void) {
    const extensions = [
      lintGutter(),
      commonExtensions("Input MIR"),
      history(),
      bulkInput,
      highlightActiveLine(),
      placeholder("Paste a .mir file here, or pick an example."),
      keymap.of([...historyKeymap, ...lintKeymap]),
      EditorView.updateListener.of((update) => {
        if (update.docChanged && !update.transactions.some((edit) => edit.annotation(fromPage))) {
          onEdit(update.state.doc.toString());
        }
      }),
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

  setProblems(problems: Problem[]): void {
    const diagnostics = problems.flatMap(({ severity, range, message, help }): Diagnostic[] => {
      if (!range) return [];
      return [
        {
          from: this.offset(range.start),
          to: this.offset(range.end),
          severity: severity === "note" ? "info" : severity,
          message: help ? `${message}\n${help}` : message,
        },
      ];
    });
    this.view.dispatch(setDiagnostics(this.view.state, diagnostics));
  }

  reveal({ start, end }: TextRange): void {
    const head = this.offset(start);
    this.view.dispatch({
      selection: { anchor: this.offset(end), head },
      effects: EditorView.scrollIntoView(head, { y: "center" }),
    });
    this.view.focus();
  }

  /** Clamped, because the text may have changed since the engine read it. */
  private offset({ line, column }: Position): number {
    const { doc } = this.view.state;
    if (line >= doc.lines) return doc.length;
    const { from, to } = doc.line(line + 1);
    return Math.min(from + column, to);
  }
}
