/** @file Upgrades packages in the dashboard, and keeps screenshots: upgrade.js URL FOLDER. */

import assert from "node:assert/strict";
import { browse } from "./browser.js";

await browse(async ({ page, printed, see, click, shoot }) => {
  await page.goto(printed);
  await page.getByLabel("Kind of run").selectOption("upgrade");
  await click("button", "Start");
  await page.locator("summary", { hasText: "1 use" }).click();
  await see("app.py:1");
  await shoot("outdated");

  await click("button", "Upgrade acme");
  await page.locator("tr", { hasText: "acme from 1.0 to 2.0" }).getByText("green").waitFor();
  assert.equal(await page.getByText("What still fails").count(), 0);
  await shoot("upgrade");
  await click("button", "Approve");
  await see("Applied");

  await click("link", "Runs");
  await page.getByLabel("Kind of run").selectOption("upgrade");
  await page.getByLabel("Packages or python3.N").fill("brittle>=2,<3");
  await click("button", "Start");
  await see("What still fails");
  const first = await page.locator("main .card").first().innerText();
  assert.match(first, /RuntimeError: <b>no size<\/b>[^]*while handling KeyError[^]*1 test/);
  await shoot("upgrade-failing");
  await click("link", "See the best attempt");
  await page.locator("tr.add", { hasText: "brittle==2.0" }).waitFor();
  assert.equal(await page.locator("details.file").count(), 1);
  await shoot("upgrade-attempt");
});
