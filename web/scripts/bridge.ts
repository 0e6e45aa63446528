// What the page's Rust code imports.

import { asset } from "./wasm";

export { InputEditor } from "./editor/input";
export { OutputEditor } from "./editor/output";
export { EditorLanes } from "./lanes/connection";
export { onFrameChange } from "./lanes/dom";
export { loadGraphLayout } from "./lanes/graph";
export { drawRows } from "./lanes/rows";
export { isEmbedded } from "./embedding";
export { storeForOffline } from "./offline";
export { storedTableNames, storeTables } from "./stored-tables";

export function assetAddress(name: string): string {
  return asset(name).href;
}

export function startWorker(name: string): Worker {
  return new Worker(asset("worker.js"), { type: "module", name });
}
