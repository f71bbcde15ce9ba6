// Each chart and table against `rankprof report --format json`, on a run of html_subject.c.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertShows,
  assertTable,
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
  tooltip,
} from "./support.js";

const pick = (label, option) => page.getByLabel(label, { exact: true }).selectOption(option);
const total = (rows, column) => rows.reduce((sum, row) => sum + row[column], 0);

test("stacked time per rank sorts and groups", async () => {
  await open("four", "page=ranks");
  const ranks = reportOf("four", "ranks");
  (await marksOf("time-per-rank", 4)).forEach((mark, rank) => {
    assertShows(mark.Elapsed, ranks[rank].elapsed);
    assertShows(mark["All MPI"], ranks[rank].mpi_time);
    assertShows(mark["Outside MPI"], ranks[rank].compute_time);
  });
  await pick("Order by", "mpi_time");
  const order = ranks.toSorted((one, other) => other.mpi_time - one.mpi_time);
  const headings = (await marksOf("time-per-rank", 4)).map(({ heading }) => heading);
  assert.deepEqual(
    headings,
    order.map(({ rank }) => `Rank ${rank}`),
  );
  await press("By node");
  assert.ok((await chart("time-per-rank").textContent()).includes(ranks[0].host));
  await press("By cluster");
  assert.match(await chart("time-per-rank").textContent(), /cluster \d/);
  await assertTable("ranks", ranks, { Rank: "rank", Elapsed: "elapsed", Memory: "peak_memory" });
});

test("a function has bars over ranks, a histogram and derived metrics", async () => {
  await open("four", "page=ranks&function=MPI_Sendrecv");
  await pick("Metric", "bytes_sent");
  const sent = (await marksOf("metric-per-rank", 4)).map((mark) => mark["Bytes sent"]);
  assert.deepEqual(sent, ["20.0 KiB", "40.0 KiB", "60.0 KiB", "80.0 KiB"]);
  const counts = (await marksOf("histogram", 8)).map((mark) => mark.Ranks);
  assert.equal(counts.join(""), "10100101");
  await pick("divided by", "calls");
  assert.equal((await marksOf("metric-per-rank", 3))[2]["Bytes sent / Calls"], "3.00 KiB");
});

test("a metric from the command line can be picked, also in the scatter plot", async () => {
  await open(["four", "--metric", "triple = 3 * bytes_sent / 1024"], "page=ranks");
  await pick("Across", "triple");
  await pick("Up", "peak_memory");
  const ranks = reportOf("four", "ranks");
  for (const mark of await marksOf("scatter", 4)) {
    const rank = Number(mark.heading.slice("Rank ".length));
    assertShows(mark.Triple, 60 * (rank + 1));
    assertShows(mark["Peak memory"], ranks[rank].peak_memory);
  }
});

test("a cell of the heat map shows, and chooses, its function and rank", async () => {
  await open("four", "page=ranks");
  const mark = (await marksOf("function-by-rank", 3))[2];
  const [own] = reportOf("four", "hotspots", "--ranks", "2", "--function", mark.heading);
  assertShows(mark["Rank 2"], own.self_time);
  await page.keyboard.press("Enter");
  assert.deepEqual([choice("function"), choice("rank")], [mark.heading, "2"]);
});

test("the flame graph zooms, and follows the chosen rank", async () => {
  await open("four", "page=code&rank=1");
  const box = chart("flame")
    .locator(".flame", { hasText: /^crunch$/ })
    .locator("rect")
    .first();
  const own = reportOf("four", "tree", "--ranks", "1").find((row) => row.function === "crunch");
  await box.hover();
  assertShows((await tooltip())["With callees"], own.total_time);
  await box.click();
  assert.ok((await box.getAttribute("width")) > (await chart("flame").getAttribute("width")) - 2);
  await press("Show all");
  assert.equal(choice("zoom"), null);
  await assertTable("hotspots", reportOf("four", "hotspots"), {
    Function: "function",
    "Self (sum)": "self_time",
    Max: "max",
  });
});

test("the widths of the flame graph can be those of a counter", async () => {
  await open("four", "page=code");
  await pick("Widths", "total_perf::TASK-CLOCK");
  await chart("flame")
    .locator(".flame", { hasText: /^crunch$/ })
    .first()
    .hover();
  const own = reportOf("four", "tree").find((row) => row.function === "crunch");
  assertShows((await tooltip())["With callees"], own["total_perf::TASK-CLOCK"]);
});

test("the top-down tree folds and searches", async () => {
  await open("four", "page=code&code=top-down");
  const tree = reportOf("four", "tree");
  const names = async () => (await rowsOf("tree")).map((row) => row.Function.slice(1));
  assertShows((await rowsOf("tree"))[0]["Total time"], tree[0].total_time);
  await page.getByRole("searchbox").pressSequentially(" SENDrecv");
  assert.deepEqual(await names(), ["main", "exchange", "MPI_Sendrecv"]);
  assert.equal((await rowsOf("tree"))[2].Calls, "80");
  await press("Branch exchange");
  assert.deepEqual(await names(), ["main", "exchange"]);
});

test("the bottom-up tree leads from a function to its callers", async () => {
  await open("four", "page=code&code=bottom-up");
  await press("Branch crunch");
  const rows = await rowsOf("bottom-up");
  const at = rows.findIndex((row) => row.Function.endsWith("crunch"));
  assertShows(
    rows[at]["Self time"],
    reportOf("four", "hotspots", "--function", "crunch")[0].self_time,
  );
  assert.match(rows[at + 1].Function, /main$/);
});

test("the call graph puts a function between its callers and callees", async () => {
  await open("four", "page=code&code=graph&function=exchange");
  const marks = await marksOf("callers", 3);
  assert.deepEqual(
    marks.map(({ heading }) => heading),
    ["main", "exchange", "MPI_Sendrecv"],
  );
  assertShows(marks[1].Time, reportOf("four", "hotspots", "--function", "exchange")[0].total_time);
  await page.keyboard.press("Enter");
  assert.equal(choice("function"), "MPI_Sendrecv");
});

test("a source line shows its time and its waiting", async () => {
  await open("four", "page=code&code=source");
  const line = (await rowsOf("source")).find((row) =>
    row["html_subject.c"]?.includes("the others wait here"),
  );
  const barrier = (view) => reportOf("four", view, "--function", "MPI_Barrier");
  assertShows(line["In MPI"], barrier("mpi")[0].time);
  assertShows(line.Waiting, total(barrier("waits"), "wait_time"));
  assert.equal(await page.locator(".source tr.gap").count(), 0);
  await open(["four", "--no-source"], "page=code&code=source");
  assert.doesNotMatch(await page.locator("body").innerText(), /the others wait here|holds source/);
});

test("the matrix shows the ring, by rank and by node, and zooms", async () => {
  await open("four", "page=communication");
  (await marksOf("matrix", 16)).forEach((mark, cell) => {
    const [source, destination] = [Math.floor(cell / 4), cell % 4];
    const messages = destination === (source + 1) % 4 ? 20 : 0;
    assertShows(mark.Messages, messages);
    assertShows(mark.Bytes, messages * 1024 * (source + 1));
  });
  const { x, y, width } = await chart("matrix").locator("canvas").boundingBox();
  await page.mouse.move(x + width * 0.6, y + width * 0.3);
  await page.mouse.down();
  await page.mouse.move(x + width * 0.9, y + width * 0.6);
  await page.mouse.up();
  assert.equal((await marksOf("matrix", 1))[0].heading, "From rank 1 to rank 2");
  assert.equal(choice("rank"), null);
  for (const name of ["Out", "Messages", "Linear", "Nodes"]) await press(name, card("matrix"));
  assert.equal((await marksOf("matrix", 1))[0].Messages, "80");
});

test("sizes, waits, calls and communicators are those of the report", async () => {
  await open("four", "page=communication&function=MPI_Sendrecv");
  // A call counts by the larger of what it sends and receives: 4, 2, 3 and 4 KiB.
  const sizes = await marksOf("sizes", 2);
  assert.deepEqual(
    sizes.map((mark) => [mark.heading, mark.MPI_Sendrecv]),
    [
      ["2 KiB to under 4 KiB", "40"],
      ["4 KiB to under 8 KiB", "40"],
    ],
  );
  await open("four", "page=communication");
  await assertTable("waits", reportOf("four", "waits"), {
    Call: "function",
    "Waiting (sum)": "wait_time",
    Cause: "cause_function",
  });
  await assertTable("sites", reportOf("four", "sites"), {
    Function: "function",
    Calls: "calls",
    Mean: "mean",
  });
  await assertTable("communicators", reportOf("four", "communicators"), {
    Name: "name",
    Calls: "calls",
  });
  await press("Calls", card("mpi"));
  assert.equal((await rowsOf("mpi"))[0].Calls, "80");
});

test("the timeline, concurrency and locks are those of the report", async () => {
  await open("four", "page=time");
  const steps = reportOf("four", "timeline", "--ranks", "0").slice(0, 3);
  (await marksOf("timeline", steps.length)).forEach((mark, step) => {
    assertShows(mark["Share in MPI"], steps[step].mpi_fraction);
  });
  const busy = reportOf("four", "concurrency");
  (await marksOf("concurrency", busy.length)).forEach((mark, row) =>
    assertShows(mark.Time, busy[row].time),
  );
  await assertTable("locks", reportOf("four", "locks"), {
    Waits: "waits",
    "Time (sum)": "wait_time",
  });
});

test("a comparison has a differential flame graph and scaling plots", async () => {
  await open(["four", "two"]);
  const diff = (view) =>
    JSON.parse(rankprof("diff", "four", "two", "--view", view, "--format", "json")).rows;
  const runs = diff("runs");
  assertShows(await page.locator(".score").textContent(), runs[1].change_fraction);
  (await marksOf("speedup", 2)).forEach((mark, run) =>
    assertShows(mark["Speed-up"], runs[run].speedup),
  );
  assertShows(
    (await marksOf("scaling_efficiency", 2))[1]["Scaling efficiency"],
    runs[1].scaling_efficiency,
  );
  await chart("differential")
    .locator(".flame", { hasText: /^MPI_Barrier$/ })
    .hover();
  const [shown, path] = [
    await tooltip(),
    diff("paths").find((row) => row.function === "MPI_Barrier"),
  ];
  assertShows(shown.Before, path.time_before);
  assertShows(shown.Change, path.change);
  await assertTable("functions", diff("functions"), { Function: "function", Change: "change" });
  assert.match(await card("environment").locator("thead").textContent(), /Only (before|after)/);
  await pick("Run", "four");
  assert.match(await page.locator("header").textContent(), /4 ranks/);
});
