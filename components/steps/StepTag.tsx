/** Says which step a line is about. */
export function StepTag({ step }: { step: string }) {
  return <span className="max-w-full truncate rounded bg-wash px-1.5 py-0.5 text-xs font-medium">{step}</span>;
}
