// Hosts the engine: passes it each request, and downloads a target's tables when it asks for them.
// The page sends one request at a time, and replaces this worker after a failure.

import { asset, loadWasm } from "./wasm";

/** See `web/worker/src/main.rs`. */
interface Engine {
  /** Returns nothing if the engine first needs the tables that `wantedTables` names. */
  handle(request: string, file?: string): string | undefined;
  wantedTables(): string;
  addTables(tables: Uint8Array): void;
}

const started = loadWasm("lanescope-worker").then(
  (bindings) => new (bindings as { Engine: new () => Engine }).Engine(),
);

addEventListener("message", (event: MessageEvent<[string, Blob?]>) => {
  answer(...event.data).then(
    (response) => {
      tell("response", response);
    },
    (error: unknown) => {
      tell("failed", cause(error));
    },
  );
});

async function answer(request: string, file?: Blob): Promise<string> {
  const engine = await started;
  const text = await file?.text();
  for (;;) {
    tell("computing");
    const response = engine.handle(request, text);
    if (response !== undefined) return response;
    tell("downloading");
    engine.addTables(await download(engine.wantedTables()));
  }
}

async function download(target: string): Promise<Uint8Array> {
  const response = await fetch(asset(`data/${target}.bin`)).catch(() => undefined);
  if (!response?.ok) throw new Error(`the tables for ${target} could not be downloaded`);
  return new Uint8Array(await response.arrayBuffer());
}

function cause(error: unknown): string {
  // A panic throws its own message, so Rust aborts only when an allocation fails.
  if (error instanceof WebAssembly.RuntimeError && /unreachable/i.test(error.message)) return "it ran out of memory";
  return error instanceof Error ? error.message : String(error);
}

function tell(kind: "computing" | "downloading" | "response" | "failed", body = ""): void {
  postMessage({ kind, body });
}
