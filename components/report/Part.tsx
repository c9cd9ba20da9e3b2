import { Scissors } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Cut } from '@/server/model/api/report-views';

export function Cuts({ cuts }: { cuts: Cut[] }) {
  return cuts.map(({ text }) => (
    <p key={text} className="caption flex gap-2 px-1 wrap-anywhere">
      <Scissors aria-hidden size={13} className="mt-0.5 shrink-0" />
      {text}
    </p>
  ));
}

export const anchorOfPart = (title: string) => title.toLowerCase().replaceAll(' ', '-');

interface Props {
  title: string;
  /** Where the report has several. */
  step?: string | null;
  cuts?: Cut[];
  children: ReactNode;
}

/** What is a tab on the run's page. */
export function Part({ title, step, cuts = [], children }: Props) {
  return (
    <section
      id={step ? undefined : anchorOfPart(title)}
      aria-label={step ? `${title} of ${step}` : title}
      className="flex flex-col gap-3"
    >
      <h2 className="-mb-1 px-1 pt-3 text-base font-semibold wrap-anywhere">
        {title} {step && <span className="font-normal text-muted">of {step}</span>}
      </h2>
      <Cuts cuts={cuts} />
      {!cuts.some(({ isTotal }) => isTotal) && children}
    </section>
  );
}
