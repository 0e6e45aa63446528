// Highlighting for MIR. The colours are in `static/editor.css`.

import {
  HighlightStyle,
  StreamLanguage,
  type StringStream,
  syntaxHighlighting,
} from "@codemirror/language";
import { tags } from "@lezer/highlight";

const flags =
  /^(implicit-def|implicit|def|dead|killed|undef|internal|early-clobber|renamable|debug-use|tied-def|frame-setup|frame-destroy|nofpexcept|nsw|nuw|exact|disjoint)(?![\w-])/;

/** The first pattern that matches gives the token's tag. */
const rules: [RegExp, keyof typeof tags | null][] = [
  [/^;.*|^\/\*.*?\*\//, "comment"],
  [/^"[^"]*"|^'[^']*'/, "string"],
  [/^%?bb\.\d+[\w.-]*/, "labelName"],
  [/^%subreg\.\w+|^\.[a-z]\w*/, "attributeName"],
  [/^%(ir|ir-block|stack|fixed-stack|const|jump-table)\.[\w.-]+|^[@&][\w.$]+/, "string"],
  [/^%\w+/, "variableName"],
  [/^\$\w+/, "atom"],
  [/^:[a-z_]\w*/, "typeName"],
  [flags, "modifier"],
  [/^[a-z][\w-]*:(?=\s|$)/, "propertyName"],
  [/^(t2?)?[A-Z]\w*/, "keyword"],
  [/^-?\d[\w.]*/, "number"],
  [/^[\w-]+/, null],
];

function token(stream: StringStream): string | null {
  if (stream.sol() && stream.match(/^\s*#.*|^---.*|^\.\.\.$/)) return "comment";
  if (stream.eatSpace()) return null;
  const rule = rules.find(([pattern]) => stream.match(pattern));
  if (!rule) stream.next();
  return rule?.[1] ?? null;
}

const classes = HighlightStyle.define([
  { tag: tags.comment, class: "mir-comment" },
  { tag: tags.string, class: "mir-symbol" },
  { tag: tags.labelName, class: "mir-block" },
  { tag: tags.attributeName, class: "mir-index" },
  { tag: tags.variableName, class: "mir-virtual" },
  { tag: tags.atom, class: "mir-physical" },
  { tag: tags.typeName, class: "mir-class" },
  { tag: tags.modifier, class: "mir-flag" },
  { tag: tags.propertyName, class: "mir-key" },
  { tag: tags.keyword, class: "mir-opcode" },
  { tag: tags.number, class: "mir-number" },
]);

export const mir = [
  StreamLanguage.define({ token, languageData: { commentTokens: { line: ";" } } }),
  syntaxHighlighting(classes),
];
