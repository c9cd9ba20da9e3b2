/** A run's file on this machine, which lacks a correction that was made in the page until that is saved. */
import { existsSync } from 'node:fs';
import { exposureWarnings } from '../../formats/notify';
import { asSentBack, withHiddenWebhook, withOldAddressesBack } from '../../formats/notify-text';
import type { RunFile } from '../../formats/run-file';
import { undoes } from '../../formats/undoes';
import { readText } from '../../formats/text-file';
import { parseYaml, topKeyOf } from '../../formats/yaml-field';
import { badInput } from '../../model/errors';
import { lineChanges } from '../../model/run/changes';
import type { Run } from '../../model/run/run';
import { type LaunchedOrigin, originOf } from '../../sources/native/origin';
import type { Safeguard } from '../outputs/safeguard';
import type { Runs } from '../runs/registry';
import type { Whole } from '../steps/whole';

/** What a run takes from a file. A correction that the file lacks stays, unless the user asks to go back. */
export function sparingCorrection(earlier: LaunchedOrigin, given: RunFile, isReverted = false) {
  const { file, fileText, text } = earlier;
  const taken = { given, notes: [] };
  if (given.file === null || fileText === undefined || isReverted || asSentBack(fileText) === asSentBack(text))
    return taken;
  const lacks = `${given.file} lacks a correction that was made in the page`;
  const remedy = 'Save it to the file under "Correct the run file", or add --revert to take the file as it is.';
  if (given.file === file && given.text === fileText)
    return { given: { ...given, file: null, text }, notes: [`${lacks}, which stays. ${remedy}`] };
  if (!undoes(given.file, given.text, fileText, text)) return taken;
  const lines = lineChanges(lacks, withHiddenWebhook(fileText, 'run'), withHiddenWebhook(text, 'run'));
  throw badInput([...lines, 'Make the same change there, or add --revert to go without it.'].join('\n'));
}

/** Of a run that has taken this run file. */
export function originAfter({ fileText, ...earlier }: LaunchedOrigin, given: RunFile): LaunchedOrigin {
  const file = given.file ?? earlier.file;
  const inFile = given.file === null ? (fileText ?? earlier.text) : given.text;
  return { ...earlier, ...given, file, ...(file !== null && inFile !== given.text && { fileText: inFile }) };
}

/** It holds something other than what the run last read or wrote. One that is gone holds nothing to lose. */
function hasFileChanged({ file, fileText, text }: LaunchedOrigin): boolean {
  try {
    return file !== null && existsSync(file) && readText(file) !== (fileText ?? text);
  } catch {
    return true;
  }
}

/** The run file as the run has it, and how the file on this machine stands to that. It reads that file. */
export function compareWithFile(run: Run) {
  const origin = originOf(run);
  const { file, folder, text, fileText } = origin;
  return { file, folder, text, isUnsaved: fileText !== undefined, hasFileChanged: hasFileChanged(origin) };
}

/** Writes the run file as the run has it. Gives warnings. */
export async function saveToFile(runs: Runs, safeguard: Safeguard, whole: Whole, replace: boolean): Promise<string[]> {
  const origin = originOf(whole.first.run);
  const { file, fileText = origin.text } = origin;
  if (file === null) throw badInput(`${whole.name} was not started from a run file on this machine.`);
  const lineEnd = fileText.includes('\r\n') ? '\r\n' : '\n';
  const text = withOldAddressesBack(origin.text, fileText).replace(/\r?\n/g, lineEnd);
  const notify = whole.first.run.spec.notify?.webhook ? topKeyOf(parseYaml(text, file), 'notify') : undefined;
  const uploads = whole.members.flatMap(({ run }) => run.spec.upload);
  const warnings = notify ? exposureWarnings(notify, file, uploads) : [];
  await safeguard.saveRunFile(file, text, replace || !hasFileChanged(origin));
  runs.commits.together(() => {
    for (const tracked of whole.members) {
      const now = originOf(tracked.run);
      // Another correction may have come meanwhile.
      const saved = now.text === origin.text ? { text, fileText: undefined } : { fileText: text };
      tracked.commit({ run: { origin: { ...now, ...saved } } });
    }
  });
  return warnings;
}
