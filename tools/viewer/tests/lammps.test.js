// A real application, whose counts TAU and IPM agree on.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertTable, card, open, reportOf, rowsOf, visitEverything } from "./support.js";

test("LAMMPS gives every page, with the reference counts", async () => {
  await open("lammps", "page=communication&rows.mpi=50");
  const calls = Object.fromEntries((await rowsOf("mpi")).map((row) => [row.Function, row.Calls]));
  assert.deepEqual([calls.MPI_Send, calls.MPI_Allreduce, calls.MPI_Bcast], ["8,136", "360", "256"]);
  await assertTable("mpi", reportOf("lammps", "mpi"), {
    "Time (sum)": "time",
    Sent: "bytes_sent",
    Max: "max",
  });
  await visitEverything();
});

test("long names push no column out of the overview", async () => {
  await open("lammps");
  const table = card("functions").locator(".scroll");
  assert.match(await table.textContent(), /LAMMPS_NS::/);
  assert.equal(await table.evaluate((box) => box.scrollWidth - box.clientWidth), 0);
});
