// Files into the page and out of it.

import { isEmbedded } from "./embedding";

/** Files that are dropped on the page, and logs that are pasted, bypass the editors: they can be huge. */
export function onFile(open: (file: Blob, isForOutput: boolean) => void): void {
  const take = (event: Event, file: Blob) => {
    event.preventDefault();
    event.stopPropagation();
    if (!isEmbedded()) open(file, event.target instanceof Element && event.target.closest(".output") !== null);
  };
  addEventListener("dragover", (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
  const dropped = (event: DragEvent) => {
    const file = event.dataTransfer?.files[0];
    if (file) take(event, file);
  };
  const pasted = (event: ClipboardEvent) => {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    if (text.split("# Machine code for function ", 3).length === 3) take(event, new Blob([text]));
  };
  addEventListener("drop", dropped, { capture: true });
  addEventListener("paste", pasted, { capture: true });
}

export function download(name: string, type: string, text: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type }));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}
