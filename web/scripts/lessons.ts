// The course's lessons are fetched one at a time, so a first visit pays for none.

import { asset } from "./wasm";

export async function fetchLesson(file: string): Promise<string> {
  const response = await fetch(asset(`lessons/${file}.md`));
  if (!response.ok) throw new Error(response.statusText);
  return response.text();
}
