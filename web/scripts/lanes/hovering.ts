// Marks the register under the pointer or the cursor wherever the page shows it.
// Whatever stands for a register has its name in `data-register`, so one style rule marks them all.

import { Decoration, EditorView, MatchDecorator, ViewPlugin, type ViewUpdate } from "@codemirror/view";

const REGISTER = /%(?!(?:bb|subreg|ir|ir-block|stack|fixed-stack|const|jump-table)\.)\w+|\$\w+/g;

const sheet = new CSSStyleSheet();
document.adoptedStyleSheets.push(sheet);
let marked: string | undefined;

function mark(register: string | undefined): void {
  if (register === marked) return;
  marked = register;
  const rule = "{ background-color: var(--marked); text-decoration: underline; }";
  sheet.replaceSync(register ? `:root [data-register="${CSS.escape(register)}"] ${rule}` : "");
}

document.addEventListener("pointerover", ({ target }) => {
  if (target instanceof Element) mark(target.closest<HTMLElement>("[data-register]")?.dataset.register);
});

const names = new MatchDecorator({
  regexp: REGISTER,
  decoration: ([name]) => Decoration.mark({ attributes: { "data-register": name } }),
});

export const registerMarking = [
  ViewPlugin.define(
    (view) => ({
      decorations: names.createDeco(view),
      update(update: ViewUpdate) {
        this.decorations = names.updateDeco(update, this.decorations);
      },
    }),
    { decorations: (plugin) => plugin.decorations },
  ),
  EditorView.updateListener.of(({ selectionSet, state, view }) => {
    if (!selectionSet || !view.hasFocus) return;
    const { head } = state.selection.main;
    const { from, text } = state.doc.lineAt(head);
    const holdsCursor = ({ index, 0: name }: RegExpExecArray) =>
      from + index <= head && head <= from + index + name.length;
    mark([...text.matchAll(REGISTER)].find(holdsCursor)?.[0]);
  }),
];
