// Opens reports and reads what they show. tests/integration/test_html.py makes the runs that a test
// names, and starts it in a directory that holds them.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { after, afterEach } from "node:test";
import { pathToFileURL } from "node:url";
import { LAPTOP, launch } from "./browser.js";

const MULTIPLES = {
  ...{ "": 1, k: 1e3, M: 1e6, G: 1e9, "%": 0.01, s: 1, ms: 1e-3, µs: 1e-6, ns: 1e-9 },
  ...{ B: 1, KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30, TiB: 2 ** 40 },
};

const browser = await launch();
const context = await browser.newContext({ viewport: LAPTOP });
const pages = new Map();
const complaints = [];

export const page = await context.newPage();
page.setDefaultTimeout(20_000);
page.on("console", (message) => complaints.push(`console: ${message.text()}`));
page.on("pageerror", (error) => complaints.push(error.stack));
page.on("dialog", (dialog) => complaints.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
page.on("request", (request) => {
  if (!/^(data|blob):/.test(request.url()) && !request.isNavigationRequest()) {
    complaints.push(`request: ${request.url()}`);
  }
});

// No test may see a console message, an exception or a request.
afterEach(() => assert.deepEqual(complaints.splice(0), []));
after(() => browser.close());

export function rankprof(...words) {
  const program = `${process.env.RANKPROF_TEST_PREFIX}/bin/rankprof`;
  return execFileSync(program, words, { encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 });
}

export function reportOf(run, view, ...options) {
  return JSON.parse(rankprof("report", run, "--view", view, "--format", "json", ...options)).rows;
}

/** The first argument holds the arguments of `rankprof html`. */
export async function open(words, fragment = "") {
  const key = [words].flat().join(" ");
  if (!pages.has(key)) {
    pages.set(key, resolve(`${pages.size}.html`));
    rankprof("html", ...[words].flat(), "-o", pages.get(key));
  }
  await page.goto("about:blank");
  await page.goto(`${pathToFileURL(pages.get(key))}#${fragment}`);
  await page.locator("main .card").first().waitFor();
}

export const card = (id) => page.locator(`#card-${id}`);
export const chart = (id) => card(id).locator("svg.chart");
export const press = (name, within = page) =>
  within.getByRole("button", { name, exact: true }).click();
export const tab = (name) => page.locator("nav").getByRole("link", { name }).click();
export const choice = (key) => new URLSearchParams(new URL(page.url()).hash.slice(1)).get(key);

/** Checks that a text such as "1.04 s" is the value, rounded to the digits that it has. */
export function assertShows(text, value) {
  const [, less, digits, suffix] =
    /^(< )?([+−]?[\d,.]+) ?(\S*)$/.exec(text) ?? assert.fail(`"${text}" is no number`);
  const shown = Number(digits.replaceAll(",", "").replace("−", "-"));
  const exact = value / MULTIPLES[suffix];
  const slack = 0.501 * 10 ** -(digits.split(".")[1]?.length ?? 0) + 1e-6 * Math.abs(exact);
  assert.ok(less ? exact < shown : Math.abs(shown - exact) <= slack, `${text} for ${value}`);
}

/** The rows of a card's table, each by heading. */
export function rowsOf(id) {
  return card(id)
    .locator("table")
    .evaluate((table) => {
      const [headings, ...rows] = [...table.rows].map((row) =>
        [...row.cells].map((cell) => cell.textContent),
      );
      return rows.map((row) =>
        Object.fromEntries(row.map((text, index) => [headings[index], text])),
      );
    });
}

/** Checks the rows shown against those of a report; `columns` maps headings to its columns. */
export async function assertTable(id, expected, columns) {
  const shown = await rowsOf(id);
  assert.ok(shown.length > 0 && shown.length >= Math.min(expected.length, 5));
  shown.forEach((row, index) => {
    for (const [heading, column] of Object.entries(columns)) {
      const value = expected[index][column];
      if (typeof value === "number") assertShows(row[heading], value);
      else assert.equal(row[heading], value ?? "–");
    }
  });
}

export function tooltip() {
  return page.locator("#tooltip:visible").evaluate((box) => {
    const facts = [...box.querySelectorAll("dt")].map((name) => [
      name.textContent,
      name.nextSibling.textContent,
    ]);
    return {
      heading: box.firstChild.textContent,
      text: box.textContent,
      ...Object.fromEntries(facts),
    };
  });
}

/** Steps through a chart's first marks with the keyboard, and returns their tooltips. */
export async function marksOf(id, count) {
  const marks = [];
  await chart(id).focus();
  while (marks.length < count) {
    await page.keyboard.press(marks.length ? "ArrowRight" : "Home");
    marks.push(await tooltip());
  }
  return marks;
}

export async function saved(id, format) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(format, card(id))]);
  return readFileSync(await download.path());
}

/** Opens each page and each view of the code, and checks that none is broken. */
export async function visitEverything() {
  const check = async () => {
    assert.ok((await page.locator("main .card").count()) > 0);
    assert.doesNotMatch(await page.locator("main").innerHTML(), /NaN|undefined|Infinity/);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  };
  for (const name of await page.locator("nav .tab").allTextContents()) {
    await tab(name);
    await check();
    if (name !== "Code") continue;
    for (const way of await page.getByRole("group", { name: "View" }).getByRole("button").all()) {
      await way.click();
      await check();
    }
  }
}
