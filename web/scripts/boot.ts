// Starts the page. It is a file because the content security policy allows no inline script.

import { loadWasm } from "./wasm";

const splash = document.getElementById("splash");
try {
  await loadWasm("lanescope-web");
  splash?.remove();
} catch (error) {
  splash?.replaceChildren(`Lanescope could not start (${String(error)}). Reload to try again.`);
}
