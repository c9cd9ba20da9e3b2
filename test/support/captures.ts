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
