// What the two editors share.

import { defaultKeymap } from "@codemirror/commands";
import { Compartment, type Extension } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";

import { rangeGutter } from "../lanes/gutter";
import { registerMarking } from "../lanes/hovering";
import { words } from "../lanes/words";
import { folding } from "./folding";
import { mir } from "./language";

const NONE: Extension = [];
const aids = new Compartment();

/** A failed download leaves the editor without them. */
const loadAidsOnFocus = EditorView.updateListener.of(({ view, state }) => {
  if (!view.hasFocus || aids.get(state) !== NONE) return;
  import("./aids").then((bundle) => {
    if (aids.get(view.state) === NONE) view.dispatch({ effects: aids.reconfigure(bundle.aids) });
  }, console.warn);
});

export function commonExtensions(accessibleName: string): Extension {
  return [
    lineNumbers(),
    folding,
    mir,
    rangeGutter,
    registerMarking,
    words,
    highlightSpecialChars(),
    keymap.of(defaultKeymap),
    aids.of(NONE),
    loadAidsOnFocus,
    EditorView.contentAttributes.of({ "aria-label": accessibleName, tabindex: "0" }),
  ];
}
