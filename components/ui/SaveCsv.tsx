import { Download } from 'lucide-react';
import { type Cell, csvLine } from '@/server/model/text';
import { Button } from './Button';
import { withToast } from './Toasts';

/** `table` gives rows, the header first, or else their text. */
export function SaveCsv({ name, table }: { name: string; table: () => Cell[][] | Promise<string> }) {
  const save = async () => {
    const rows = await table();
    const href = URL.createObjectURL(
      new Blob([typeof rows === 'string' ? rows : rows.map(csvLine).join('')], { type: 'text/csv' }),
    );
    Object.assign(document.createElement('a'), { href, download: `${name}.csv` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    return `Saved ${name}.csv.`;
  };
  return (
    <Button small look="quiet" aria-label={`CSV of ${name}`} onClick={() => void withToast('Saving…', save)}>
      <Download aria-hidden size={12} />
      CSV
    </Button>
  );
}
