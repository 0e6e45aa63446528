// The gutter of live ranges at an editor's right edge, and the headings above it.

import { type Range, RangeSet } from "@codemirror/state";
import { type EditorView, gutter, GutterMarker, showPanel, ViewPlugin, type ViewUpdate } from "@codemirror/view";

import { connections, rangesArrived } from "./connection";
import { element } from "./dom";
import { type Column, columnsOf, drawHeadings, drawStrip, fitting, type Strip } from "./ranges";

/** How much of the editor's width the ranges may take. */
const SHARE = 0.3;
/** Ranges are fetched for this many lines beyond those in view. */
const MARGIN = 12;
/** Which registers fit is decided again after scrolling by this many lines. */
const REFIT_STEP = 3;

/** Only holds the place for a strip, so that CodeMirror keeps its element when the ranges change. */
class Marker extends GutterMarker {
  constructor(
    private readonly key: string,
    /** For what stands between this line and the one before, such as a diff's deleted lines. */
    readonly above?: Marker,
  ) {
    super();
  }

  override eq(other: Marker): boolean {
    return this.key === other.key;
  }

  override toDOM(view: EditorView): HTMLElement {
    const strip = element("div", "range-row");
    strip.dataset.key = this.key;
    gutters.get(view)?.draw(strip);
    return strip;
  }
}

/** `view.plugin` would not do, as markers are drawn while the plugins are being updated. */
const gutters = new WeakMap<EditorView, RangeGutter>();

class RangeGutter {
  markers = RangeSet.empty as RangeSet<Marker>;
  readonly headings = element("div", "range-headings");
  columns: Column[] = [];
  private readonly strips = new Map<string, Strip>();
  private headingsSignature = "";
  private fetched = { from: 0, to: 0 };
  /** The lines in view and the width, as the ranges were last fitted to them. */
  private frame = { from: 0, to: 0, width: 0 };

  constructor(private readonly view: EditorView) {
    gutters.set(view, this);
    this.headings.ariaHidden = "true";
    this.measure();
  }

  update(update: ViewUpdate): void {
    this.markers = this.markers.map(update.changes);
    if (update.transactions.some(({ effects }) => effects.some((effect) => effect.is(rangesArrived)))) {
      this.build();
      this.measure();
    } else if (update.geometryChanged) {
      this.measure();
    }
  }

  measure(): void {
    this.view.requestMeasure({
      key: this,
      read: (view) => {
        const { scrollTop, clientHeight, offsetWidth, clientWidth } = view.scrollDOM;
        const line = (position: number) => view.state.doc.lineAt(position).number;
        const from = line(view.lineBlockAtHeight(scrollTop).from) - 1;
        return { from, to: line(view.lineBlockAtHeight(scrollTop + clientHeight).to), width: offsetWidth, scrollBar: offsetWidth - clientWidth };
      },
      write: ({ from, to, width, scrollBar }, view) => {
        this.headings.style.paddingRight = `${String(scrollBar)}px`;
        const connection = connections.get(view);
        if (!connection) return;
        // The gutter's width changes how lines wrap, so a small change must not fetch again.
        if (from < this.fetched.from || to > this.fetched.to || this.fetched.to > to + 4 * MARGIN) {
          this.fetched = { from: Math.max(0, from - MARGIN), to: to + MARGIN };
          connection.onLines(this.fetched.from, this.fetched.to);
        }
        const moved = Math.max(Math.abs(from - this.frame.from), Math.abs(to - this.frame.to) / 2);
        if (width === this.frame.width && moved < REFIT_STEP) return;
        this.frame = { from, to, width };
        queueMicrotask(() => {
          connection.show(connection.ranges);
        });
      },
    });
  }

  draw(strip: HTMLElement): void {
    const contents = this.strips.get(strip.dataset.key ?? "");
    if (contents) drawStrip(strip, this.columns, contents);
  }

  private build(): void {
    const connection = connections.get(this.view);
    if (!connection) return;
    const { doc } = this.view.state;
    const { registers, rows } = connection.ranges;
    const { from, to, width } = this.frame;
    const inView = rows.filter(({ line }) => from <= line && line < to);
    const shown = fitting(registers, inView, SHARE * width);
    const hidden = registers.length - shown.length;
    this.columns = shown.flatMap(columnsOf);
    const signature = JSON.stringify([hidden > 0, shown], (key, value: unknown) => (key === "column" ? 0 : value));
    if (this.headingsSignature !== signature) {
      this.headingsSignature = signature;
      this.headings.replaceChildren(...(shown.length > 0 ? drawHeadings(shown, hidden, connection.onPin) : []));
    }

    const markers: Range<Marker>[] = [];
    this.strips.clear();
    const marker = (key: number | string, strip: Strip, above?: Marker) => {
      this.strips.set(String(key), strip);
      return new Marker(String(key), above);
    };
    const placed = rows.filter(({ line }) => line < doc.lines && shown.length > 0);
    placed.forEach((row, index) => {
      const above = marker(`above ${String(row.line)}`, { row: row.label ? undefined : placed[index - 1], isOnward: true });
      markers.push(marker(row.line, { row, isOnward: false }, above).range(doc.line(row.line + 1).from));
      const next = placed[index + 1];
      for (let line = row.line + 1; next && line < next.line; line++) {
        markers.push(marker(line, { row, isOnward: true }).range(doc.line(line + 1).from));
      }
    });
    this.markers = RangeSet.of(markers, true);
    for (const strip of this.view.dom.querySelectorAll<HTMLElement>(".range-row[data-key]")) this.draw(strip);
  }
}

const plugin = ViewPlugin.fromClass(RangeGutter, {
  eventObservers: {
    scroll() {
      this.measure();
    },
  },
});

const markersOf = (view: EditorView) => view.plugin(plugin)?.markers ?? (RangeSet.empty as RangeSet<Marker>);

export const rangeGutter = [
  plugin,
  gutter({
    class: "range-gutter",
    side: "after",
    markers: markersOf,
    widgetMarker(view, _, block) {
      const next = markersOf(view).iter(block.from);
      return next.from === block.from ? (next.value?.above ?? next.value) : null;
    },
    lineMarkerChange: ({ transactions }) => transactions.some(({ effects }) => effects.length > 0),
    domEventHandlers: {
      click(view, _, { target }) {
        const box = target as HTMLElement;
        const { children = [], dataset } = box.parentElement ?? {};
        const column = gutters.get(view)?.columns[[...children].indexOf(box)];
        if (column && dataset?.row) connections.get(view)?.onPick(column.lane.column, Number(dataset.row));
        return true;
      },
    },
  }),
  showPanel.of((view) => ({ dom: view.plugin(plugin)?.headings ?? element("div", ""), top: true })),
];
