// What the two editors share.

import { defaultKeymap } from "@codemirror/commands";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import type { Extension } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";

import { rangeGutter } from "../lanes/gutter";
import { registerMarking } from "../lanes/hovering";
import { words } from "../lanes/words";
import { folding } from "./folding";
import { mir } from "./language";

export function commonExtensions(accessibleName: string): Extension {
  return [
    lineNumbers(),
    folding,
    mir,
    rangeGutter,
    registerMarking,
    words,
    highlightSpecialChars(),
    highlightSelectionMatches(),
    keymap.of([...defaultKeymap, ...searchKeymap]),
    EditorView.contentAttributes.of({ "aria-label": accessibleName, tabindex: "0" }),
  ];
}
