// Chooses the live ranges that fit beside an editor's lines, and draws them.

import { element } from "./dom";

// These mirror the types of the same names in `components/liveness/editors.rs`.
export interface Ranges {
  registers: Register[];
  rows: Row[];
}
interface Register {
  name: string;
  label: string;
  pinned: boolean;
  lanes: { column: number; label: string; name: string }[];
}
export interface Row {
  row: number;
  line: number;
  label: boolean;
  cells: { column: number; classes: string; title: string; onward: string | null }[];
}

const CHARACTER_WIDTH = 6.1;
const MIN_LANE_WIDTH = 14;
const PADDING = 5;

function laneWidths({ label, lanes }: Register): number[] {
  const least = Math.max(MIN_LANE_WIDTH, (label.length * CHARACTER_WIDTH + PADDING) / lanes.length);
  return lanes.map((lane) => Math.ceil(Math.max(least, lane.label.length * CHARACTER_WIDTH + PADDING)));
}

function widthOf(register: Register): number {
  return laneWidths(register).reduce((sum, width) => sum + width, 0);
}

/**
 * The registers that fit in `room` pixels. Pinned ones go first, then those that the rows in view
 * name, then those that pass through them. Of equals, virtual ones with lanes go first.
 */
export function fitting(registers: Register[], inView: Row[], room: number): Register[] {
  const cells = inView.flatMap((row) => row.cells);
  const live = new Set(cells.map((cell) => cell.column));
  const named = new Set(cells.filter((cell) => cell.classes !== cell.onward).map((cell) => cell.column));
  const rank = ({ pinned, name, lanes }: Register) => {
    const isIn = (columns: Set<number>) => lanes.some((lane) => columns.has(lane.column));
    const merits = [pinned, isIn(named), isIn(live), name.startsWith("%"), lanes.length > 1];
    return merits.reduce((sum, merit) => 2 * sum + Number(!merit), 0);
  };
  const chosen = new Set<Register>();
  let left = room;
  for (const register of [...registers].sort((one, other) => rank(one) - rank(other))) {
    if (widthOf(register) > left) continue;
    left -= widthOf(register);
    chosen.add(register);
  }
  return registers.filter((register) => chosen.has(register));
}

function laneBoxes(register: Register): [HTMLElement, Register["lanes"][number]][] {
  const widths = laneWidths(register);
  return register.lanes.map((lane, index) => {
    const box = element("span", index === 0 ? "first" : "");
    box.style.width = `${String(widths[index])}px`;
    box.dataset.register = register.name;
    return [box, lane];
  });
}

/** The marks of a row, or with `onward` only the bars that go on below it. */
export function drawRow(registers: Register[], row: Row | undefined, onward: boolean): HTMLElement {
  const cells = new Map(row?.cells.map((cell) => [cell.column, cell]));
  const boxes = registers.flatMap(laneBoxes).map(([box, { column }]) => {
    const cell = cells.get(column);
    box.className += ` ${(onward ? cell?.onward : cell?.classes) ?? ""}`;
    if (row && !onward) {
      if (cell) box.title = cell.title;
      Object.assign(box.dataset, { column, row: row.row });
    }
    return box;
  });
  return element("div", "range-row", ...boxes);
}

export function drawHeadings(registers: Register[], hidden: number, onPin: (name: string) => void): HTMLElement[] {
  const headings = registers.map((register) => {
    const lanes = laneBoxes(register).map(([box, lane]) => {
      box.append(lane.label);
      box.title = lane.name;
      return box;
    });
    const name = element("b", register.pinned ? "pinned" : "", register.label);
    name.title = `${register.pinned ? "Unpin" : "Pin"} ${register.name}`;
    name.dataset.register = register.name;
    name.addEventListener("click", () => {
      onPin(register.name);
    });
    return element("div", "range-heading", name, element("div", "range-row", ...lanes));
  });
  const note = hidden > 0 ? "more in the table" : "";
  return [element("span", "hint", note), ...headings];
}
