// Seeded chunks, written by users' tools with their usual settings, and merged both by us and by those tools.
// DIFFERENTIAL_SEED and DIFFERENTIAL_CASES give others, and more.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { counted, mergeFiles, r, runScript, scratch, valued } from '../support/readers';

const seed = process.env.DIFFERENTIAL_SEED ?? '1';
const count = process.env.DIFFERENTIAL_CASES ?? '70';

/** Gives the cases that were refused, and then those in which the tool's own result is another. */
async function disagreements(script, folder, joinOf) {
  const path = join(import.meta.dirname, 'differential', script);
  runScript(folder, path, 'write', seed, count);
  const cases = JSON.parse(readFileSync(join(folder, 'cases.json'), 'utf8'));
  expect(cases).toHaveLength(Number(count));
  const refused = [];
  for (const one of cases) {
    const { axes, ...options } = joinOf(one);
    const files = one.files.map((file, i) => (i === one.gap ? null : join(folder, file)));
    const { gaps, isFolder, warnings } = await mergeFiles(files, axes, {
      folder,
      name: one.name,
      partial: true,
      ...options,
    });
    if (gaps.length > 0 || isFolder) refused.push(JSON.stringify({ ...one, gaps, warnings }));
  }
  return [...refused, ...runScript(folder, path, 'compare').split('\n').filter(Boolean)];
}

const bySite = ({ options }) => ({ axes: [valued('site', ['a', 'b c', 'é', 'd,e'])], ...options });

test("NetCDF from xarray and netCDF4 is joined as xarray's concat joins it, and R's ncdf4 reads the same", async () => {
  const folder = scratch();
  const axisOf = (name) => (['member', 'sdate'].includes(name) ? valued(name, [10, 20, 30]) : counted(name, 3));
  expect(await disagreements('netcdf.py', folder, (one) => ({ axes: one.join.split(' ').map(axisOf) }))).toEqual([]);
  const script = `same <- sapply(Sys.glob("*.wet"), function(path) {
  invisible(capture.output(file <- ncdf4::nc_open(sub("wet$", "nc", path))))
  on.exit(ncdf4::nc_close(file))
  all(sapply(c("tas", "wet"), function(name) {
    values <- c(ncdf4::ncvar_get(file, name))
    isTRUE(all.equal(as.numeric(values), readBin(sub("wet$", name, path), "double", 1e6)))
  }))
})
cat(sum(same), names(same)[!same])`;
  expect(r(folder, script)).toBe(count);
});

test("CSV, Parquet, JSON and .npy from pandas and NumPy are stacked as pandas' concat and NumPy's stack them", async () => {
  expect(await disagreements('tables.py', scratch(), bySite)).toEqual([]);
});

test("R's arrays, vectors, data frames and CSV are joined as abind, c and rbind join them", async () => {
  expect(await disagreements('objects.R', scratch(), bySite)).toEqual([]);
});
