// Starts Chromium through Playwright. The environment says where both are.
import { createRequire } from "node:module";

const { chromium } = createRequire(`${process.env.PLAYWRIGHT_PACKAGES}/`)("playwright-core");

export const LAPTOP = { width: 1366, height: 768 };

export function launch() {
  return chromium.launch({ executablePath: process.env.CHROMIUM });
}
