// What holds on every page: the overview, choices, tooltips, saving, themes, and text as text.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertShows,
  card,
  chart,
  choice,
  marksOf,
  open,
  page,
  press,
  rankprof,
  reportOf,
  rowsOf,
  saved,
  tab,
  tooltip,
  visitEverything,
} from "./support.js";

const HOSTILE = "</script><img src=x onerror=alert(1)>";

test("the overview shows the figures of the summary and the efficiency tree", async () => {
  await open("four");
  const [summary] = reportOf("four", "summary");
  for (const name of ["parallel_efficiency", "elapsed", "mpi_fraction", "ranks"]) {
    assertShows(await page.locator(`[data-figure=${name}]`).textContent(), summary[name]);
  }
  for (const { factor, value } of reportOf("four", "efficiency").filter(({ region }) => !region)) {
    assertShows(await page.locator(`[data-factor=${factor}]`).textContent(), value);
  }
  assert.equal(await page.locator(".verdict .badge").textContent(), summary.verdict);
  assert.equal(await page.getByRole("alert").count(), 0);
});

test("a finding links to its evidence and to its source line", async () => {
  await open("four");
  const findings = reportOf("four", "findings");
  const index = findings.findIndex(({ line }) => line);
  const item = page.locator(".findings li").nth(index);
  assert.equal(await page.locator(".findings li").count(), findings.length);
  assert.ok((await item.textContent()).includes(findings[index].message));
  await item.getByRole("link", { name: "See the evidence" }).click();
  assert.ok(
    await card(choice("card")).evaluate((box) => box.getBoundingClientRect().top < innerHeight / 2),
  );
  assert.equal(choice("function"), findings[index].function);
  await page.goBack();
  await item.getByRole("link", { name: "html_subject.c" }).click();
  assert.equal(
    await page.locator(".source .chosen").getAttribute("data-line"),
    `${findings[index].line}`,
  );
  assert.ok((await card("source").textContent()).includes(findings[index].message));
});

test("an interrupted run has a banner on every page, and says where its ranks were", async () => {
  await open("aborted");
  const [{ warnings }] = reportOf("aborted", "summary");
  assert.match(await card("status").textContent(), /MPI_Abort/);
  assert.doesNotMatch(await card("about").textContent(), /MPI_Finalize/);
  await visitEverything();
  assert.ok((await page.getByRole("alert").textContent()).includes(warnings[0]));
});

test("names and source text stay text", async () => {
  await open("four");
  assert.equal(await page.locator("h1").textContent(), `${HOSTILE}é`);
  await visitEverything();
  assert.equal((await rowsOf("regions"))[0].Region, '=1+1,"<b>step</b>"');
  assert.ok(`${await saved("regions", "CSV")}`.includes(`"'=1+1,""<b>step</b>"""`));
  await tab("Code");
  assert.ok((await card("source").textContent()).includes(HOSTILE));
  assert.equal(await page.locator("img, b").count(), 0);
  assert.match(await page.locator("footer").textContent(), /holds source text/);
});

test("a chosen rank and function carry across pages, a reload and Back", async () => {
  await open("four", "page=ranks");
  await marksOf("time-per-rank", 2);
  await page.keyboard.press("Enter");
  await page.getByLabel("Function", { exact: true }).selectOption("MPI_Barrier");
  await tab("Communication");
  await page.reload();
  const own = reportOf("four", "mpi", "--ranks", "1", "--function", "MPI_Barrier")[0];
  assert.match(await card("mpi").locator(".chosen").textContent(), /^MPI_Barrier/);
  assertShows(
    (await rowsOf("mpi")).find((row) => row.Function === "MPI_Barrier")["On rank 1"],
    own.time,
  );
  await press("Clear the chosen rank: rank 1");
  assert.equal(choice("rank"), null);
  await page.goBack();
  assert.equal(await page.locator(".chips button").count(), 2);
});

test("a fragment with nonsense in it still gives every page", async () => {
  const keys = "page run rank function zoom window line file metric per x order rows.mpi open.tree";
  for (const value of ["-7", "constructor"]) {
    await open("four", keys.replace(/(\S+) ?/g, `$1=${value}&`));
    await visitEverything();
  }
});

test("a term shows the text of rankprof explain", async () => {
  await open("four");
  await card("efficiency").getByText("Load balance").focus();
  const explained = rankprof("explain", "load_balance").replace(/\s+/g, " ");
  const meaning = await page.locator("#tooltip p").first().textContent();
  assert.ok(meaning.length > 40 && explained.includes(meaning));
  await page.keyboard.press("Escape");
  assert.ok(await page.locator("#tooltip").isHidden());
  await tab("Details");
  await card("counters").getByRole("cell").getByText("perf::PAGE-FAULTS").hover();
  const counter = await page.locator("#tooltip p").textContent();
  assert.ok(rankprof("explain", "perf::PAGE-FAULTS").includes(counter));
});

test("every column heading has its term", async () => {
  await open("four");
  for (const name of await page.locator("nav .tab").allTextContents()) {
    await tab(name);
    assert.deepEqual(await page.locator("th button:not(.term)").allTextContents(), []);
  }
});

test("a kind of wait is a term, and a kind of setting is not taken for one", async () => {
  await open("four", "page=communication");
  assert.ok((await card("waits").locator("td .term").count()) > 0);
  await tab("Details");
  assert.equal((await rowsOf("metadata"))[0].Kind, "Launch");
  assert.deepEqual(await card("metadata").locator("td .term").allTextContents(), []);
});

test("charts save as SVG and PNG, and tables as CSV", async () => {
  await open("four", "page=communication");
  const drawing = `${await saved("matrix", "SVG")}`;
  assert.match(drawing, /<image [^>]*href="data:image\/png/);
  assert.match(drawing, />Sending rank</);
  assert.doesNotMatch(drawing, /var\(--|foreignObject/);
  const picture = await saved("matrix", "PNG");
  assert.equal(picture.toString("latin1", 1, 4), "PNG");
  assert.equal(picture.readUInt32BE(16), 2 * Number(await chart("matrix").getAttribute("width")));
  const lines = (text) =>
    `${text}`
      .trim()
      .split(/\r?\n/)
      .map((line) => line.split(",").slice(0, 2));
  const printed = rankprof("report", "four", "--view", "mpi", "--format", "csv");
  assert.deepEqual(lines(await saved("mpi", "CSV")), lines(printed));
  assert.match(`${await saved("sites", "CSV")}`, /,main > exchange,/);
});

test("the theme follows the system until the reader picks the other", async () => {
  const background = () =>
    page.evaluate(() => parseInt(getComputedStyle(document.body).backgroundColor.slice(4)));
  await page.emulateMedia({ colorScheme: "dark" });
  await open("four");
  assert.ok((await background()) < 50);
  await press("Light");
  assert.ok((await background()) > 200);
});

test("the keyboard alone reaches a page, a rank and its tooltip", async () => {
  await open("four");
  for (const key of ["Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  assert.equal(choice("page"), "ranks");
  for (let tabs = 0; !(await page.evaluate(() => document.activeElement.matches("svg"))); tabs++) {
    assert.ok(tabs < 30);
    await page.keyboard.press("Tab");
  }
  for (const key of ["End", "Enter", "ArrowLeft"]) await page.keyboard.press(key);
  assert.equal(choice("rank"), "3");
  assert.equal((await tooltip()).heading, "Rank 2");
});

test("a view without data names the option that collects it", async () => {
  await open("two", "page=time");
  assert.match(await card("locks").textContent(), /--collect locks/);
  await tab("Memory");
  assert.match(await card("cache").textContent(), /--collect memory-access/);
});

test("an imported profile gives every page", async () => {
  await open("imported");
  assert.match(await page.locator("header").textContent(), /imported from TAU/);
  await visitEverything();
});
