// Keeps a line in view until the user takes over. Scrolling to it once would not do: lines wrap
// anew when the ranges arrive, and the pane changes its size when the verdict does.

import { StateEffect } from "@codemirror/state";
import { type EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";

/** How much stays in view around the line, if there is room. */
const CONTEXT_PIXELS = 60;

interface Subject {
  at: number;
  y: "start" | "nearest";
}

export const keepInView = StateEffect.define<Subject>();

class Keeper {
  private subject: Subject | undefined;
  private readonly listening = new AbortController();

  constructor(view: EditorView) {
    for (const name of ["wheel", "pointerdown"]) {
      view.dom.addEventListener(name, () => (this.subject = undefined), { passive: true, signal: this.listening.signal });
    }
  }

  destroy(): void {
    this.listening.abort();
  }

  update({ view, docChanged, geometryChanged, transactions }: ViewUpdate): void {
    const given = transactions.flatMap(({ effects }) => effects).find((effect) => effect.is(keepInView))?.value;
    this.subject = given ?? (docChanged || view.hasFocus ? undefined : this.subject);
    if (this.subject && (given || geometryChanged)) {
      view.requestMeasure({
        key: this,
        read: () => this.wantedScroll(view),
        // Only the editor scrolls. Where the panes are stacked, scrolling the page would hide the verdict.
        write: (top) => {
          if (top !== undefined) view.scrollDOM.scrollTo(0, top);
        },
      });
    }
  }

  private wantedScroll(view: EditorView): number | undefined {
    if (!this.subject) return undefined;
    const { scrollTop, clientHeight } = view.scrollDOM;
    const line = view.lineBlockAt(this.subject.at);
    // Presenter mode zooms the page.
    const [top, bottom] = [line.top / view.scaleY, line.bottom / view.scaleY];
    const margin = Math.max(0, Math.min(CONTEXT_PIXELS, (clientHeight - (bottom - top)) / 4));
    const [least, most] = [bottom + margin - clientHeight, top - margin];
    return this.subject.y === "start" ? most : Math.max(least, Math.min(scrollTop, most));
  }
}

export const subjectKeeper = ViewPlugin.fromClass(Keeper);
