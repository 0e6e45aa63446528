// Editing, and marks on the text: the same in both panes.

import { history, historyKeymap } from "@codemirror/commands";
import { type Diagnostic, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { Annotation, EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";

import { isEmbedded } from "../embedding";
import { annotations, firstAnnotated, type LineAnnotation, setAnnotations } from "./annotations";
import { offset, type TextRange } from "./positions";
import { keepInView, subjectKeeper } from "./subject";

/** Mirrors the type of this name in `protocol/`. */
interface Problem {
  severity: "note" | "warning" | "error";
  range: TextRange | null;
  message: string;
  help: string | null;
}

/** Marks a change that the page made, and so need not be told of. */
export const fromPage = Annotation.define<boolean>();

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

/** `isWhole` says that the edit replaced all of the text, as pasting over it does. */
export type OnEdit = (text: string, isWhole: boolean) => void;

export function editing(onEdit: OnEdit): Extension {
  return [
    history(),
    isEmbedded() ? EditorState.readOnly.of(true) : bulkInput,
    annotations,
    subjectKeeper,
    keymap.of([...historyKeymap, ...lintKeymap]),
    EditorView.updateListener.of((update) => {
      if (update.docChanged && !update.transactions.some((edit) => edit.annotation(fromPage))) {
        let isWhole = true;
        update.changes.iterGaps(() => (isWhole = false));
        onEdit(update.state.doc.toString(), isWhole);
      }
    }),
  ];
}

export abstract class Editor {
  protected abstract readonly view: EditorView;

  /** Brings the first line that is wrong into view, unless the user is at work in this editor. */
  setAnnotations(list: LineAnnotation[]): void {
    const wrong = list.find(({ kind }) => kind === "wrong" && !this.view.hasFocus);
    const at = wrong && offset(this.view.state.doc, { line: wrong.range.start.line, column: 0 });
    const scroll = at === undefined ? [] : [keepInView.of({ at, y: "nearest" })];
    this.view.dispatch({ effects: [setAnnotations.of(list), ...scroll] });
  }

  /** Scrolls to the first line that is of note, or else the first block. A line that is wrong is in view already. */
  showSubject(): void {
    const { state, hasFocus } = this.view;
    const body = state.doc.toString().search(/^[ \t]*bb\.\d/m);
    if (hasFocus || body < 0 || firstAnnotated(state, "wrong") !== undefined) return;
    const at = this.firstOfNote(body) ?? body;
    this.view.dispatch({ effects: keepInView.of({ at, y: "start" }) });
  }

  protected abstract firstOfNote(body: number): number | undefined;

  setProblems(problems: Problem[]): void {
    const diagnostics = problems.flatMap(({ severity, range, message, help }): Diagnostic[] => {
      if (!range) return [];
      return [
        {
          from: offset(this.view.state.doc, range.start),
          to: offset(this.view.state.doc, range.end),
          severity: severity === "note" ? "info" : severity,
          message: help ? `${message}\n${help}` : message,
        },
      ];
    });
    this.view.dispatch(setDiagnostics(this.view.state, diagnostics));
  }

  reveal({ start, end }: TextRange): void {
    const head = offset(this.view.state.doc, start);
    this.view.dispatch({
      selection: { anchor: offset(this.view.state.doc, end), head },
      effects: EditorView.scrollIntoView(head, { y: "center" }),
    });
    this.view.focus();
  }
}
