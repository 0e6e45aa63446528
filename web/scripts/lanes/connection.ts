// Joins an editor to `components/liveness/editors.rs`.

import { StateEffect } from "@codemirror/state";
import { EditorView } from "@codemirror/view";

import type { Ranges } from "./ranges";

/** As much of the protocol's `Answer` as concerns words. */
export interface Answer {
  Meaning?: { title: string; formula: string | null; sentences: string[] };
  Completions?: { label: string; detail: string }[];
}

type Reply = (answer: Answer | null) => void;

/** Kept outside the editor's state, which the output pane replaces with each result. */
export const connections = new WeakMap<EditorView, EditorLanes>();
export const rangesArrived = StateEffect.define();

export class EditorLanes {
  ranges: Ranges = { registers: [], rows: [] };
  private readonly view: EditorView | null;

  constructor(
    host: HTMLElement,
    readonly onLines: (from: number, to: number) => void,
    readonly onPick: (column: number, row: number) => void,
    readonly onPin: (register: string) => void,
    readonly lookUp: (completes: boolean, before: string, word: string, line: number, reply: Reply) => void,
  ) {
    this.view = EditorView.findFromDOM(host);
    if (this.view) connections.set(this.view, this);
  }

  show(ranges: Ranges): void {
    this.ranges = ranges;
    this.view?.dispatch({ effects: rangesArrived.of(null) });
  }
}
