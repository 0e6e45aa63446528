// The graph's layout is a bundle of its own, which a first visit does not download.

import { asset } from "../wasm";

export async function loadGraphLayout(): Promise<unknown> {
  const bundle = (await import(asset("later/layout.js").href)) as typeof import("./layout");
  return bundle.layOutGraph;
}
