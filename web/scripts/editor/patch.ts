import { ChangeSet, type Text } from "@codemirror/state";

/** Past this many lines, it is as quick to start afresh. */
const MOST_LINES = 100;

/**
 * The edits that turn `old` into `text`, if they are few and leave its functions where they are.
 * The editor then keeps its highlighting, its folds and its diff for all the other lines.
 */
export function smallPatch(old: Text, text: string): ChangeSet | undefined {
  const [before, after] = [old.toJSON(), text.split(/\r\n?|\n/)];
  const shorter = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  // A line of each side stays in the middle, so that every edit replaces whole lines.
  while (start < shorter - 1 && before[start] === after[start]) start++;
  while (start + end < shorter - 1 && before.at(-1 - end) === after.at(-1 - end)) end++;
  const [removed, added] = [before.slice(start, before.length - end), after.slice(start, after.length - end)];
  const edits =
    removed.length === added.length
      ? removed.flatMap((line, at) =>
          line === added[at] ? [] : [{ at: start + at, removed: [line], added: added.slice(at, at + 1) }],
        )
      : [{ at: start, removed, added }];

  const touched = edits.flatMap((edit) => [...edit.removed, ...edit.added]);
  if (touched.length > MOST_LINES || touched.some((line) => /^(name:|body:|---)/.test(line))) return undefined;
  const changes = edits.map(({ at, removed, added }) => ({
    from: old.line(at + 1).from,
    to: old.line(at + removed.length).to,
    insert: added.join("\n"),
  }));
  return ChangeSet.of(changes, old.length);
}
