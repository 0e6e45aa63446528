import { Change, diff } from "@codemirror/merge";

/** Past these the diff turns coarse, rather than hold up typing. */
const LINE_LIMITS = { scanLimit: 5000, timeout: 100 };
const CHARACTER_LIMITS = { scanLimit: 400 };

/** Lines are given characters from below the surrogates, which `diff` would not split. */
const MOST_DISTINCT_LINES = 0xd800;

interface Line {
  text: string;
  from: number;
}

function linesOf(whole: string): Line[] {
  let end = 0;
  return whole.split(/(?<=\n)/).map((text) => ({ text, from: (end += text.length) - text.length }));
}

/** The lines that stay, on each side. Those that only one side has are left out first: they are most of the work. */
function commonLines(before: Line[], after: Line[]): [Line[], Line[]] {
  const inBefore = new Set(before.map(({ text }) => text));
  const numbers = new Map<string, number>();
  for (const { text } of after) {
    if (inBefore.has(text) && !numbers.has(text) && numbers.size < MOST_DISTINCT_LINES) numbers.set(text, numbers.size);
  }
  const [a, b] = [before.filter(({ text }) => numbers.has(text)), after.filter(({ text }) => numbers.has(text))];
  const encode = (lines: Line[]) => lines.map(({ text }) => String.fromCharCode(numbers.get(text) ?? 0)).join("");
  const changes = diff(encode(a), encode(b), LINE_LIMITS);
  const moved = new Set(changes.flatMap(({ fromA, toA, fromB, toB }) => [...a.slice(fromA, toA), ...b.slice(fromB, toB)]));
  return [a.filter((line) => !moved.has(line)), b.filter((line) => !moved.has(line))];
}

/** Compares whole lines, and then the characters of those that differ. Characters alone take ten times as long. */
export function diffByLines(before: string, after: string): readonly Change[] {
  const [a, b] = commonLines(linesOf(before), linesOf(after));
  const deadline = performance.now() + LINE_LIMITS.timeout;
  const end = (line?: Line) => (line ? line.from + line.text.length : 0);
  return Array.from({ length: a.length + 1 }).flatMap((_, gap) => {
    const [fromA, toA] = [end(a[gap - 1]), a[gap]?.from ?? before.length];
    const [fromB, toB] = [end(b[gap - 1]), b[gap]?.from ?? after.length];
    if (fromA === toA && fromB === toB) return [];
    if (performance.now() > deadline) return new Change(fromA, toA, fromB, toB);
    const within = diff(before.slice(fromA, toA), after.slice(fromB, toB), CHARACTER_LIMITS);
    return within.map((it) => new Change(fromA + it.fromA, fromA + it.toA, fromB + it.fromB, fromB + it.toB));
  });
}
