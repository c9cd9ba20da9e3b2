import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const folder = (scheduler) => join(import.meta.dirname, '../fixtures/captures', scheduler);

/** A recorded command, in the shape that a host answers in. */
export function capture(scheduler, name) {
  const text = readFileSync(join(folder(scheduler), `${name}.txt`), 'utf8');
  const [, command, code, stdout, stderr] = /^\$ (.*)\nexit (\d+).*\n--- stdout\n([\s\S]*)--- stderr\n([\s\S]*)$/.exec(
    text,
  );
  return { command, code: Number(code), stdout, stderr, time: Date.parse('2026-12-25T11:00:00Z') };
}

export function captureNames(scheduler, pattern) {
  const names = readdirSync(folder(scheduler)).map((file) => file.replace(/\.txt$/, ''));
  return names.filter((name) => pattern.test(name));
}

/** Some of PBS's jobs were recorded as JSON only. The text form has the same fields. */
export function pbsAsText(name) {
  const lines = (fields, prefix = '') =>
    Object.entries(fields).flatMap(([key, value]) =>
      typeof value === 'object' ? lines(value, `${key}.`) : `    ${prefix}${key} = ${value}\n`,
    );
  return Object.entries(JSON.parse(capture('pbs', name).stdout).Jobs)
    .map(([id, fields]) => `Job Id: ${id}\n${lines(fields).join('')}`)
    .join('\n');
}

/** The scheduler's adapter, on a cluster where every command after its opening gives this answer. */
export async function answering(kind, answer, opening = { code: 0, stdout: '', stderr: '' }) {
  let next = opening;
  const scheduler = await kind.open(
    async (script) => (typeof next === 'function' ? next(script) : next),
    { memoryUnit: null, memoryPerCore: null },
    null,
  );
  next = answer;
  return scheduler;
}
