import { Change, diff } from "@codemirror/merge";

/** Past these the diff turns coarse, rather than hold up typing. */
const LINE_LIMITS = { scanLimit: 5000, timeout: 100 };
const CHARACTER_LIMITS = { scanLimit: 400 };

/** Lines are given characters from below the surrogates, which `diff` would not split. */
const MOST_DISTINCT_LINES = 0xd800;

/** Compares whole lines, and then the characters of those that differ. Characters alone take ten times as long. */
export function diffByLines(before: string, after: string): readonly Change[] {
  const numbers = new Map<string, number>();
  const encode = (text: string) => {
    const starts = [0];
    let code = "";
    for (const line of text.split(/(?<=\n)/)) {
      if (!numbers.has(line)) numbers.set(line, numbers.size);
      code += String.fromCharCode(numbers.get(line) ?? 0);
      starts.push((starts.at(-1) ?? 0) + line.length);
    }
    return { code, start: (line: number) => starts[line] ?? text.length };
  };
  const [a, b] = [encode(before), encode(after)];
  if (numbers.size > MOST_DISTINCT_LINES) return diff(before, after, LINE_LIMITS);
  const deadline = performance.now() + LINE_LIMITS.timeout;
  return diff(a.code, b.code, LINE_LIMITS).flatMap((lines) => {
    const [fromA, toA, fromB, toB] = [a.start(lines.fromA), a.start(lines.toA), b.start(lines.fromB), b.start(lines.toB)];
    if (performance.now() > deadline) return new Change(fromA, toA, fromB, toB);
    const within = diff(before.slice(fromA, toA), after.slice(fromB, toB), CHARACTER_LIMITS);
    return within.map((it) => new Change(fromA + it.fromA, fromA + it.toA, fromB + it.fromB, fromB + it.toB));
  });
}
