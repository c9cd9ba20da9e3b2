import { Lightbulb } from 'lucide-react';

export function Advice({ advice }: { advice: string[] }) {
  if (advice.length === 0) return null;
  return (
    <ul aria-label="Advice" className="flex flex-col gap-1 px-1 text-muted">
      {advice.map((line) => (
        <li key={line} className="flex gap-2">
          <Lightbulb aria-hidden size={14} className="mt-0.75 shrink-0" />
          {line}
        </li>
      ))}
    </ul>
  );
}
