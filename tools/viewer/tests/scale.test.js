// Many ranks, from tests/bench/generate_ranks.c: 64 to a node, and every 997th computes for longer.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertShows,
  card,
  marksOf,
  open,
  page,
  press,
  reportOf,
  rowsOf,
  tab,
  visitEverything,
} from "./support.js";

test("512 ranks keep full detail for each rank", async () => {
  await open("detailed", "page=code&code=top-down&rank=317");
  const roots = reportOf("detailed", "tree", "--ranks", "317");
  assertShows((await rowsOf("tree"))[0]["Total time"], roots[0].total_time);
  await tab("Communication");
  const [site] = reportOf("detailed", "sites");
  const same = (row) =>
    `${row.function} ${row.line} ${row.path}` === `${site.function} ${site.line} ${site.path}`;
  assertShows(
    (await rowsOf("sites"))[0]["On rank 317"],
    reportOf("detailed", "sites", "--ranks", "317").find(same).time,
  );
  for (let times = 0; times < 2; times++) await press("Zoom in");
  assert.equal((await marksOf("matrix", 2))[1].heading, "From rank 192 to rank 193");
  await visitEverything();
});

test("binning keeps each odd rank visible, with its own values", async () => {
  await open("binned", "page=ranks&order=compute_time");
  const ranks = reportOf("binned", "ranks", "--sort", "compute_time");
  const odd = ranks.filter((row) => row.compute_time > 1.5 * ranks.at(-1).compute_time);
  assert.equal(odd.length, 3);
  (await marksOf("time-per-rank", odd.length)).forEach((mark, index) => {
    assert.equal(mark.heading, `Rank ${odd[index].rank}`);
    assertShows(mark["Outside MPI"], odd[index].compute_time);
  });
  const listed = (await rowsOf("ranks")).map((row) => Number(row.Rank));
  assert.ok(odd.every(({ rank }) => listed.includes(rank)));
  await visitEverything();
});

test("odd ranks with little MPI time show in a timeline with more rows than pixels", async () => {
  await open("binned", "page=time");
  const greens = await card("timeline")
    .locator("canvas")
    .evaluate((canvas) => {
      const { data } = canvas.getContext("2d").getImageData(1, 0, 1, canvas.height);
      return [...data].filter((_, index) => index % 4 === 1);
    });
  const usual = greens.toSorted((one, other) => one - other)[greens.length >> 1];
  assert.equal(greens.filter((green) => green > usual + 10).length, 3);
});

test("a bin shows the mean and the extremes of its ranks, and histograms count every rank", async () => {
  await open("binned", "page=ranks&function=MPI_Allreduce");
  const mark = (await marksOf("metric-per-rank", 2))[1];
  assert.equal(mark.heading, "Ranks 4–7");
  const [own] = reportOf("binned", "mpi", "--ranks", "4-7", "--function", "MPI_Allreduce");
  assertShows(mark.Time, own.mean);
  assertShows(mark.Least, own.min);
  assertShows(mark.Most, own.max);
  const counts = (await marksOf("histogram", 48)).map(({ Ranks }) =>
    Number(Ranks.replace(",", "")),
  );
  assert.equal(
    counts.reduce((sum, count) => sum + count),
    3000,
  );
  await page.getByLabel("Metric", { exact: true }).selectOption("bytes_sent");
  assertShows((await marksOf("metric-per-rank", 2))[1]["Bytes sent"], own.bytes_sent / 4);
});

test("the matrix by node sums the traffic of the nodes' ranks", async () => {
  await open("binned", "page=communication");
  await press("Nodes", card("matrix"));
  const within = reportOf("binned", "matrix", "--ranks", "0-63").filter(
    (row) => row.destination < 64,
  );
  assertShows(
    (await marksOf("matrix", 1))[0].Bytes,
    within.reduce((sum, row) => sum + row.bytes, 0),
  );
});
