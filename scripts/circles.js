// Fails if source files import each other in a circle. Imports of types count too.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ts from 'typescript';

const listed = execFileSync('git', ['ls-files', '-co', '--exclude-standard', '*.ts', '*.tsx'], { encoding: 'utf8' });
const files = new Set(listed.split('\n').filter((file) => existsSync(file)));

function importsOf(file) {
  return ts.preProcessFile(readFileSync(file, 'utf8'), true, true).importedFiles.flatMap(({ fileName }) => {
    if (!/^(?:\.|@\/)/.test(fileName)) return [];
    const stem = fileName.startsWith('@/') ? fileName.slice(2) : join(dirname(file), fileName);
    return [`${stem}.ts`, `${stem}.tsx`, `${stem}/index.ts`].find((path) => files.has(path)) ?? [];
  });
}

const finished = new Set();

function visit(file, trail) {
  if (trail.includes(file)) {
    console.error(`Import circle: ${[...trail.slice(trail.indexOf(file)), file].join(' → ')}`);
    process.exitCode = 1;
  } else if (!finished.has(file)) {
    for (const next of importsOf(file)) visit(next, [...trail, file]);
    finished.add(file);
  }
}

for (const file of files) visit(file, []);
