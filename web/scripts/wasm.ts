// Each script sits beside the modules that wasm-bindgen writes, in a folder named for the release.

export function asset(name: string): URL {
  return new URL(name, import.meta.url);
}

/** Loads and starts one of the workspace's binaries. The caller knows what it exports. */
export async function loadWasm(binary: string): Promise<unknown> {
  const wasm = fetch(asset(`${binary}_bg.wasm`));
  const bindings = (await import(asset(`${binary}.js`).href)) as {
    default(options: { module_or_path: Promise<Response> }): Promise<unknown>;
  };
  await bindings.default({ module_or_path: wasm });
  return bindings;
}
