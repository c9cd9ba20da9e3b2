import { useMutation } from '@tanstack/react-query';
import { describeMasked, describeSaved } from '@/server/model/analysis/report';
import { call } from '../data/api';
import { Button, type ButtonProps } from '../ui/Button';
import { saveText } from '../ui/save';
import { withToast } from '../ui/Toasts';

async function saveReport(id: string): Promise<string> {
  const report = await call('GET /runs/{id}/report', { params: { id } });
  saveText(report.name, 'text/html', report.html);
  return `${describeSaved(report.name, report)} ${describeMasked(report.masked)}`;
}

/** `run` is the id of a run or a step. */
export function ReportButton({ run, ...button }: { run: string } & ButtonProps) {
  const { mutate, isPending } = useMutation({
    mutationFn: () => withToast('Making the report…', () => saveReport(run)),
  });
  return (
    <Button title="Save one HTML file that opens anywhere" busy={isPending} onClick={() => mutate()} {...button}>
      Report
    </Button>
  );
}
