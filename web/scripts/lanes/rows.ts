// The rows of the liveness table. They change with every edit, so only what differs is touched.

import { type Attributes, element, patchAttributes, patchEach } from "./dom";

// These mirror the types of the same names in `components/liveness/row.rs`.
interface Body {
  top: number;
  lanes: [name: string, register: string, isFirst: boolean][];
  rows: Row[];
}
interface Row {
  number: number;
  classes: string;
  slot: string;
  heading: Heading;
  pressure: [used: number, percent: number][];
  cells: Cell[];
}
interface Heading {
  title: string;
  finding: string | null;
  pieces: [plain: string, register: [name: string, shown: string] | null][];
  boundary: string;
}
interface Cell {
  position: number;
  classes: string;
  title: string | null;
  value: number | null;
  is_graded: boolean;
}

/** A cell of any kind. Its contents are made again only when their `look` changes. */
interface Box {
  key: string;
  attributes: Attributes;
  look?: string;
  contents?: () => (Node | string)[];
}

function headingOf({ finding, pieces, boundary }: Heading): (Node | string)[] {
  const tagged = (className: string, data: Attributes, text: string) => {
    const span = element("span", className, text);
    patchAttributes(span, data);
    return span;
  };
  const text = pieces.flatMap(([plain, register]) =>
    register ? [plain, tagged("", { "data-register": register[0] }, register[1])] : plain,
  );
  const badge = finding ? [tagged("badge", { "data-kind": finding }, finding)] : [];
  return [...badge, ...text, element("span", "hint", boundary)];
}

function boxesOf({ slot, heading, pressure, cells }: Row, lanes: Body["lanes"]): Box[] {
  const text = (look: string) => ({ look, contents: () => [look] });
  const byPosition = new Map(cells.map((cell) => [cell.position, cell]));
  return [
    { key: "slot", attributes: { class: "slot" }, ...text(slot) },
    {
      key: "instruction",
      attributes: { class: "instruction", scope: "row", title: heading.title },
      look: `${heading.finding ?? ""} ${heading.title}`,
      contents: () => headingOf(heading),
    },
    ...pressure.map(([used, percent], at) => ({
      key: `pressure ${String(at)}`,
      attributes: { class: "pressure", style: `--share: ${String(percent)}%` },
      ...text(String(used)),
    })),
    { key: "before", attributes: {} },
    ...lanes.map(([key, register, isFirst], position): Box => {
      const cell = byPosition.get(position);
      const attributes = {
        class: `lane${isFirst ? " first" : ""} ${cell?.classes ?? ""}`,
        title: cell?.title,
        "data-value": cell?.value,
        "data-register": cell?.title ? register : undefined,
      };
      return cell?.is_graded ? { key, attributes, look: "graded", contents: () => [element("i", "")] } : { key, attributes };
    }),
    { key: "after", attributes: { class: "first" } },
  ];
}

function patchBox(cell: HTMLElement & { look?: string }, { attributes, look, contents }: Box): void {
  patchAttributes(cell, attributes);
  if (cell.look !== look) cell.replaceChildren(...(contents?.() ?? []));
  cell.look = look;
}

export function drawRows(body: HTMLElement, { top, lanes, rows }: Body): void {
  const tagOf = ({ key }: Box) => (key === "instruction" ? "th" : "td");
  // The first stands for all the rows above.
  patchEach(body, "tr", [undefined, ...rows], (row) => String(row?.number), (line, row) => {
    if (row) {
      patchAttributes(line, { class: row.classes, "data-kind": row.heading.finding, "aria-rowindex": row.number });
      patchEach(line, tagOf, boxesOf(row, lanes), ({ key }) => key, patchBox);
    } else {
      patchAttributes(line, { style: `height: ${String(top)}px`, "aria-hidden": "true" });
    }
  });
}
