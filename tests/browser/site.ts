// A file server for `dist/` that a test can take off the network, or publish a new release on.

import { readdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname } from "node:path";

const DIST = new URL("../../dist/", import.meta.url);
const TYPES: Record<string, string> = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };

export class Site {
  /** The name that the folder of assets is served under. With none, every connection is dropped. */
  release: string | undefined = "assets-first";
  private readonly built = readdirSync(DIST).find((name) => name.startsWith("assets-")) ?? "";

  private readonly server = createServer(({ url = "" }, response) => {
    const folder = this.release;
    if (!folder) return response.destroy();
    const path = url.replace(/^\/site\/|\?.*/g, "").replace(folder, this.built) || "index.html";
    readFile(new URL(path, DIST)).then(
      (bytes) => {
        response.setHeader("Content-Type", TYPES[extname(path)] ?? "application/octet-stream");
        response.end(path.includes("/") ? bytes : bytes.toString().replaceAll(this.built, folder));
      },
      () => response.writeHead(404).end(),
    );
  });

  /** Returns the page's address. */
  async start(): Promise<string> {
    await new Promise<void>((resolve) => this.server.listen(0, "127.0.0.1", resolve));
    return `http://127.0.0.1:${String((this.server.address() as AddressInfo).port)}/site/`;
  }

  stop(): void {
    this.server.closeAllConnections();
    this.server.close();
  }
}
