import { Download } from 'lucide-react';
import { type Cell, csvLine } from '@/server/model/text';
import { Button } from './Button';
import { saveText } from './save';
import { withToast } from './Toasts';

/** `table` gives rows, the header first, or else their text. */
export function SaveCsv({ name, table }: { name: string; table: () => Cell[][] | Promise<string> }) {
  const save = async () => {
    const rows = await table();
    saveText(`${name}.csv`, 'text/csv', typeof rows === 'string' ? rows : rows.map(csvLine).join(''));
    return `Saved ${name}.csv.`;
  };
  return (
    <Button small look="quiet" aria-label={`CSV of ${name}`} onClick={() => void withToast('Saving…', save)}>
      <Download aria-hidden size={12} />
      CSV
    </Button>
  );
}
