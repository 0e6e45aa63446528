// Target tables from the user's own LLVM, by name. The page stores them, and the workers read them.

import { createStore, get, keys, set } from "idb-keyval";

const store = createStore("lanescope-tables", "files");

export function storeTables(name: string, file: Uint8Array): Promise<void> {
  return set(name, file, store);
}

export function storedTableNames(): Promise<string[]> {
  return keys<string>(store);
}

export async function storedTables(name: string): Promise<Uint8Array> {
  const file = await get<Uint8Array>(name, store);
  if (!file) throw new Error(`this browser lacks the tables \`${name}\``);
  return file;
}
