import { defineConfig } from "@playwright/test";

const port = process.env.PORT ?? "8791";

export default defineConfig({
  outputDir: "../../target/playwright",
  forbidOnly: true,
  reporter: "list",
  timeout: 180_000,
  expect: { timeout: 40_000 },
  use: {
    // A plain file server, with the site under a sub-path.
    baseURL: `http://127.0.0.1:${port}/dist/`,
    viewport: { width: 1440, height: 900 },
    permissions: ["clipboard-read", "clipboard-write"],
    // A service worker would hide requests from the tests that break them.
    serviceWorkers: "block",
    launchOptions: { executablePath: process.env.CHROMIUM },
  },
  webServer: {
    command: `npx sirv . --dev --quiet --host 127.0.0.1 --port ${port}`,
    cwd: "../..",
    url: `http://127.0.0.1:${port}/dist/`,
  },
});
