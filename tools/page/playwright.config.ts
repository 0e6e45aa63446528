// Scripts that drive the built site, but are not tests. `cargo xtask` runs them.

import { defineConfig } from "@playwright/test";

import tests from "../../tests/browser/playwright.config";

export default defineConfig(tests, { testMatch: "*.run.ts", workers: 1, timeout: 600_000 });
