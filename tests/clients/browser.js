/** @file Opens the dashboard in headless Chromium, for a script whose arguments are a URL and a folder for screenshots. */

import assert from "node:assert/strict";
import { chromium } from "playwright-core";

/** Fails if the page throws, calls another site, or makes markup of a project's text. */
export async function browse(use) {
  const [printed, folder] = process.argv.slice(2);
  const url = new URL(printed).origin;
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
  const page = await browser.newPage({ viewport: { width: 1280, height: 960 }, colorScheme: "light" });
  const complaints = [];
  page.setDefaultTimeout(180_000);
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("dialog", (dialog) => complaints.push(dialog.message()));
  page.on("console", (message) => message.text().includes("Content Security") && complaints.push(message.text()));
  page.on("request", (request) => request.url().startsWith(url) || complaints.push(request.url()));

  const see = (text) => page.getByText(text).first().waitFor();
  const click = (role, name) => page.getByRole(role, { name, exact: true }).click();
  const shoot = (name) => page.screenshot({ path: `${folder}/${name}.png` });

  try {
    await use({ page, printed, url, see, click, shoot });
    assert.equal(await page.locator("main img, main b").count(), 0);
    assert.deepEqual(complaints, []);
  } catch (error) {
    console.error(complaints, await page.innerText("body"));
    throw error;
  } finally {
    await browser.close();
  }
}
