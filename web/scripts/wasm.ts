// Each script sits beside the modules that wasm-bindgen writes, in a folder named for the release.

export function asset(name: string): URL {
  return new URL(name, import.meta.url);
}

export async function download(name: string): Promise<ArrayBuffer> {
  const response = await fetch(asset(name)).catch(() => undefined);
  if (!response?.ok) throw missing(name);
  return response.arrayBuffer();
}

export function missing(name: string): Error {
  return new Error(`\`${name}\` could not be downloaded`);
}

/** Loads and starts one of the workspace's binaries. The caller knows what its bindings are. */
export async function loadWasm(binary: string): Promise<{ bindings: unknown; exports: WebAssembly.Exports }> {
  const wasm = fetch(asset(`${binary}_bg.wasm`));
  const bindings = (await import(asset(`${binary}.js`).href)) as {
    default(options: { module_or_path: Promise<Response> }): Promise<WebAssembly.Exports>;
  };
  return { bindings, exports: await bindings.default({ module_or_path: wasm }) };
}
