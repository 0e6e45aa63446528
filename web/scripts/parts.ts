// Loads the parts that `xtask/src/split/` cuts out of the engine: each target's hooks and meanings, and the checker.

import { asset, download, missing } from "./wasm";

const PREFIX = "part:";

export class Parts {
  /** None under `cargo xtask serve`, whose engine is whole. */
  private readonly names: string[];

  constructor(private readonly main: WebAssembly.Exports) {
    this.names = Object.keys(main)
      .filter((name) => name.startsWith(PREFIX))
      .map((name) => name.slice(PREFIX.length));
  }

  /** Ahead of its first use. */
  async load(name: string): Promise<void> {
    if (this.names.includes(name)) await WebAssembly.instantiate(await download(fileOf(name)), { main: this.main });
  }

  /** The engine is in the middle of a call, so this waits for the download, as only a worker may. */
  loadNow(position: number): void {
    const file = fileOf(this.names[position] ?? "");
    const request = new XMLHttpRequest();
    request.open("GET", asset(file), false);
    request.responseType = "arraybuffer";
    try {
      request.send();
    } catch {
      // Its status says so too.
    }
    if (request.status !== 200) throw missing(file);
    new WebAssembly.Instance(new WebAssembly.Module(request.response as ArrayBuffer), { main: this.main });
  }
}

function fileOf(part: string): string {
  return `parts/${part}.wasm`;
}
