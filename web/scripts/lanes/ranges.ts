// Chooses the live ranges that fit beside an editor's lines, and draws them.

import { element, patchAttributes, patchEach } from "./dom";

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

/** The place of one lane in every row. */
export interface Column {
  register: string;
  lane: Register["lanes"][number];
  isFirst: boolean;
  width: number;
}

export function columnsOf(register: Register): Column[] {
  const widths = laneWidths(register);
  return register.lanes.map((lane, at) => ({ register: register.name, lane, isFirst: at === 0, width: widths[at] ?? 0 }));
}

function placeOf({ register, isFirst, width }: Column, classes = "") {
  return { class: isFirst ? `first ${classes}` : classes, style: `width:${String(width)}px`, "data-register": register };
}

/** The marks of a row, or with `isOnward` only the bars that go on below it. */
export interface Strip {
  row: Row | undefined;
  isOnward: boolean;
}

export function drawStrip(strip: HTMLElement, columns: Column[], { row, isOnward }: Strip): void {
  const marked = isOnward ? undefined : row;
  patchAttributes(strip, { "data-row": marked?.row });
  patchEach(strip, "span", columns, ({ lane }) => lane.name, (box, column) => {
    const cell = row?.cells.find((cell) => cell.column === column.lane.column);
    const classes = (isOnward ? cell?.onward : cell?.classes) ?? "";
    patchAttributes(box, { ...placeOf(column, classes), title: marked && cell?.title });
  });
}

export function drawHeadings(registers: Register[], hidden: number, onPin: (name: string) => void): HTMLElement[] {
  const headings = registers.map((register) => {
    const lanes = columnsOf(register).map((column) => {
      const box = element("span", "", column.lane.label);
      patchAttributes(box, { ...placeOf(column), title: column.lane.name });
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
