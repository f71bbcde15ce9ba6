// A serial run of examples/memory/line_utilization.c, which reads one field of each structure.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertShows,
  assertTable,
  card,
  marksOf,
  open,
  page,
  reportOf,
  visitEverything,
} from "./support.js";

test("the miss ratios and access patterns are those of the report", async () => {
  await open("memory", "page=memory");
  const sizes = reportOf("memory", "cache");
  (await marksOf("cache", sizes.length)).forEach((mark, row) => {
    assertShows(mark.heading.slice("Cache of ".length), sizes[row].cache_bytes);
    assertShows(mark["Miss ratio"], sizes[row].miss_ratio);
  });
  const patterns = reportOf("memory", "memory-access");
  await assertTable("memory-access", patterns, {
    Function: "function",
    "Fetch share": "fetch_share",
    Used: "utilization",
  });
  await card("memory-access").getByRole("link", { name: "line_utilization.c" }).first().click();
  assert.match(await page.locator(".source .chosen").textContent(), /the fault/);
  assert.match(await page.locator(".source .chosen + .remark").textContent(), /cache line/);
  await visitEverything();
});

test("a single rank is not praised for how it uses its ranks", async () => {
  await open("memory");
  assert.equal(await page.locator(".verdict h2").textContent(), "A single rank waits for no other");
});
