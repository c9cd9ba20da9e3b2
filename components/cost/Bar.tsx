/** A share of a whole, beside the figure that says the same. */
export function Bar({ share, colour }: { share: number; colour: string }) {
  return (
    <div aria-hidden className="h-2 overflow-hidden rounded-full bg-wash">
      <div className="h-full rounded-full" style={{ width: `${100 * Math.min(1, share)}%`, background: colour }} />
    </div>
  );
}
