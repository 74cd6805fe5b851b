// Uses the extension in code-server as a person would. TestVSCode in e2e/agents starts both.
// Usage: node drive.ts CHROMIUM ADDRESS
import assert from "node:assert/strict";
import { chromium } from "playwright-core";

const [executablePath, address = ""] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath });
const page = await browser.newPage({ viewport: { width: 1300, height: 800 } });
page.setDefaultTimeout(180_000);

async function runCommand(title: string): Promise<void> {
  await page.keyboard.press("F1");
  await page.locator(".quick-input-box input").fill(`>${title}`);
  await page.locator(".quick-input-list .monaco-list-row", { hasText: title }).first().click();
}

async function expectMarks(count: number): Promise<void> {
  await page.waitForFunction((wanted) => document.querySelectorAll('.glyph-margin-widgets [class*="TextEditorDecorationType"]').length === wanted, count);
  console.log(`${count} marks`);
}

try {
  await page.goto(address);
  await page.getByRole("treeitem", { name: "queue.txt" }).dblclick();
  await expectMarks(3);

  await page.locator(".view-line", { hasText: "second" }).hover({ position: { x: 20, y: 8 } });
  const hover = page.locator(".monaco-hover", { hasText: "Make uploads survive a restart" });
  assert.match(await hover.innerText(), /claude-code.*claude-sonnet-4-5/s);
  await hover.getByText("Open the conversation").click();
  await page.locator(".view-line", { hasText: "Call Write" }).waitFor();

  await page.getByRole("treeitem", { name: "queue.txt" }).dblclick();
  await page.locator(".view-line", { hasText: "second" }).first().click();
  await expectMarks(3);
  await runCommand("Toggle Gutter Marks");
  await expectMarks(0);
  await runCommand("Toggle Gutter Marks");
  await expectMarks(3);

  await page.locator(".view-line", { hasText: "second" }).click({ clickCount: 3 });
  await page.keyboard.insertText("rewritten by a person\n");
  await expectMarks(2);
} finally {
  if (process.env.TRACE_SCREENSHOT) await page.screenshot({ path: process.env.TRACE_SCREENSHOT });
  await browser.close();
}
