import type { RunNews } from '@/server/model/api/news-views';
import { causeNames, describeCounts } from '@/server/model/attempt/states';
import { plural } from '@/server/model/units';
import { formatCount } from '../ui/format';
import { runStateWords } from './describe';

const inWords = new Intl.ListFormat('en-GB');

/** How it ended, or else how far it came. */
export function headlineOf({ started, ended, done, failed }: RunNews): string {
  if (ended) return `${runStateWords[ended.state]}: ${describeCounts(ended.counts)}.`;
  const progress = [done > 0 && `${plural(done, 'chunk')} finished`, failed > 0 && `${plural(failed, 'chunk')} failed`];
  const said = progress.filter(Boolean).join(', ');
  return [started && 'Started.', said && `${said}.`].filter(Boolean).join(' ');
}

function describeRetries(retried: RunNews['retried']): string {
  const groups = retried.map(({ cause, count }, i) => {
    return `${i === 0 ? plural(count, 'chunk') : formatCount(count)} (${causeNames[cause]})`;
  });
  return `Retried ${inWords.format(groups)}.`;
}

function describeRelayed({ step, isMerge, count }: RunNews['relayed'][number]): string {
  if (isMerge) return step?.includes('.') ? `the merge of ${step.split('.')[0]}` : 'the merge';
  return `${plural(count, 'chunk')}${step ? ` of ${step}` : ''}`;
}

export function detailsOf({ retried, relayed, trouble }: RunNews): string {
  const sentences = [
    retried.length > 0 && describeRetries(retried),
    relayed.length > 0 && `The relay submitted ${inWords.format(relayed.map(describeRelayed))}.`,
    trouble,
  ];
  return sentences.filter(Boolean).join(' ');
}

export const hasTrouble = ({ ended, failed, trouble }: RunNews) =>
  ended ? ended.state !== 'done' : failed > 0 || trouble !== null;
