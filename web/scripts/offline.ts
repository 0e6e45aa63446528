import { asset } from "./wasm";

/** Starts the service worker, and tells whether the site is stored. */
export async function storeForOffline(): Promise<boolean> {
  try {
    // Browsers allow none over plain HTTP, and `cargo xtask serve` has none.
    await navigator.serviceWorker.register(asset("../service-worker.js"));
    await navigator.serviceWorker.ready;
    return true;
  } catch {
    return false;
  }
}
