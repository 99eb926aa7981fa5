/** @file Uses the dashboard in headless Chromium, and keeps screenshots: dashboard.js URL FOLDER. */

import assert from "node:assert/strict";
import { browse } from "./browser.js";

await browse(async ({ page, printed, url, see, click, shoot }) => {
  async function start(kind, project, task) {
    await click("link", "Runs");
    await page.getByLabel("Kind of run").selectOption(kind);
    await page.getByLabel("Project").selectOption(project);
    if (task) {
      await page.getByLabel("What should be done?").fill(task);
      await page.getByLabel("Plan only").check();
    }
    await click("button", "Start");
  }

  await page.goto(url);
  await see("Open the URL that the server printed");
  await page.goto(printed);
  await see("No runs yet");
  assert.equal(page.url(), `${url}/#/runs`);

  await start("migrate", "project:app");
  await see("it broke test_app.py::T::test_label");
  await see("Apply the change to 2 files?");
  await page.getByRole("img", { name: /Passing tests in each verified state: 2/ }).waitFor();
  await page.keyboard.press("2");
  await page.locator("tr.add", { hasText: "run by tests" }).waitFor();
  await see("<img src=x onerror=alert(1)>");
  await page.locator("summary", { hasText: 'café "1".py' }).waitFor();
  await click("link", "Report");
  await see("Kept 2 fixes in 2 files");
  await shoot("report");
  await click("button", "Approve");
  await see("Applied");

  await start("migrate", "example:removed-apis");
  await see("Apply the change");
  await shoot("run");
  await click("button", "Theme");
  await click("link", "Changes");
  await see("run by tests");
  await shoot("changes-dark");
  await click("button", "Theme");
  await click("button", "Reject");
  await page.getByText("Rejected", { exact: true }).waitFor();

  await start("migrate", "example:router-shop");
  await see("no tests were run");
  await click("button", "Reject");

  await start("audit", "project:big");
  await see("10,000 findings · page 1 of 100");
  assert.equal(await page.locator("tbody tr").count(), 100);
  await page.keyboard.press("/");
  await page.keyboard.type("<b>");
  await click("button", "Next");
  await page.reload();
  await see("5,000 findings · page 2 of 50");
  await shoot("findings");

  await start("agent", "project:app", "Rename greet");
  await see("1. Rename greet");
  await page.locator("summary", { hasText: "read" }).click();
  await see("app.py has 6 lines");
  await shoot("agent");

  await click("link", "Code");
  await page.getByLabel("Question").fill("hello");
  await page.keyboard.press("Enter");
  await see("app.py:");
  await click("button", "Ask");
  await see("app.py:6-6");
  await shoot("code");
  await click("link", "Plugins");
  await see("in the binary");
  await shoot("plugins");
  await click("link", "Runs");
  await see("Started");
  await shoot("runs");
  await page.goto(`${url}/docs`);
  await page.locator("summary", { hasText: "Start a run" }).click();
  await see("allow_untested");
  await shoot("api");
  await page.goto(`${url}/#/runs/absent`);
  await see("There is no run or approval absent");
});
