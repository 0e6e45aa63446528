// Hosts the engine: passes it each request, and downloads a target's tables and code when it asks.
// Requests are answered in order. The page replaces this worker after a failure.

import { Parts } from "./parts";
import { storedTables } from "./stored-tables";
import { download, loadWasm } from "./wasm";

/** See `web/worker/src/main.rs`. */
interface Engine {
  /** Returns nothing if the engine first needs the tables that `wantedTables` names. */
  handle(request: unknown, file?: string): object | undefined;
  wantedTables(): string;
  addTables(tables: Uint8Array): void;
}

/** Mirrors the type of this name in `protocol/src/page.rs`. */
type Message = "Computing" | "Downloading" | { Response: object } | { Failed: string };

/** Only workers have it. Unlike `Blob.text`, it follows a byte order mark. */
declare const FileReaderSync: new () => { readAsText(file: Blob): string };

const started = loadWasm("lanescope-worker").then(({ bindings, exports }) => {
  const parts = new Parts(exports);
  const loadEnginePart = (position: number) => {
    tell("Downloading");
    parts.loadNow(position);
    tell("Computing");
  };
  Object.assign(self, { loadEnginePart });
  return { engine: new (bindings as { Engine: new () => Engine }).Engine(), parts };
});

let queue = Promise.resolve();

addEventListener("message", (event: MessageEvent<[unknown, Blob?]>) => {
  queue = queue.then(async () => {
    try {
      tell({ Response: await answer(...event.data) });
    } catch (error) {
      tell({ Failed: cause(error) });
    }
  });
});

async function answer(request: unknown, file?: Blob): Promise<object> {
  const { engine, parts } = await started;
  const text = file && new FileReaderSync().readAsText(file);
  for (;;) {
    tell("Computing");
    const response = engine.handle(request, text);
    if (response !== undefined) return response;
    tell("Downloading");
    const target = engine.wantedTables();
    // The user's own are named like `avr-19.1.7-502bc80d`.
    const file = target.includes("-") ? storedTables(target) : download(`data/${target}.bin`);
    const wanted = self.name === "checker" ? [target, `${target}-meanings`] : [target];
    const [tables] = await Promise.all([file, ...wanted.map((part) => parts.load(part))]);
    engine.addTables(new Uint8Array(tables));
  }
}

function cause(error: unknown): string {
  // A panic throws its own message, so Rust aborts only when an allocation fails.
  if (error instanceof WebAssembly.RuntimeError && /unreachable/i.test(error.message)) return "it ran out of memory";
  return error instanceof Error ? error.message : String(error);
}

function tell(message: Message): void {
  postMessage(message);
}
