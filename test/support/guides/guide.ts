// Reads a page of docs/guides as what its reader is told to do. docs/testing.md says how a guide is written for that.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const folder = join(import.meta.dirname, '../../../docs/guides');

/** The paragraph before a block, the block's language, and its text. */
const block = /((?:.+\n)+)\n```(\w*)\n([\s\S]*?)^```$/gm;

/** A prompt, with `north` before it on the cluster; the command; and the lines up to the next prompt. */
const command = /^(north)?\$ (.*)\n((?:(?!(?:north)?\$ ).*\n)*)/gm;

const sideOfDiff = (text, dropped) =>
  text
    .split(/^/m)
    .flatMap((line) => (line.startsWith(dropped) ? [] : line.slice(1)))
    .join('');

function actsOf([, lead, language, text]) {
  if (language === 'console') {
    if (!/^(north)?\$ /.test(text)) throw new Error(`This block begins with no command:\n${text}`);
    return [...text.matchAll(command)].map(([, host, typed, shown]) => ({
      kind: 'type',
      onCluster: !!host,
      typed,
      shown,
    }));
  }
  if (language === 'text') return { kind: 'receive', shown: text };
  const file = /`([^`]+)`:\n$/.exec(lead)?.[1];
  if (!file) throw new Error(`No test would run this block, since no file is named just before it:\n${text}`);
  const place = { file, onCluster: /on the\scluster[^.]*`[^`]+`:\n$/i.test(lead) };
  return language === 'diff'
    ? { kind: 'edit', ...place, before: sideOfDiff(text, '+'), after: sideOfDiff(text, '-') }
    : { kind: 'save', ...place, text };
}

export const guides = readdirSync(folder)
  .filter((name) => name.endsWith('.md'))
  .map((name) => {
    const text = readFileSync(join(folder, name), 'utf8');
    const blocks = [...text.matchAll(block)];
    if (blocks.length * 2 !== text.match(/^\s*```/gm).length) throw new Error(`${name} has a block that is not read.`);
    const acts = blocks.flatMap(actsOf);
    return { name, acts, needsCluster: acts.some(({ typed = '' }) => /\bnorth\b/.test(typed)) };
  });
