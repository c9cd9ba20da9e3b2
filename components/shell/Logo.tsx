import Image from 'next/image';

/** `isCompact`: on a phone, the name gives way to what stands beside it. */
export function Logo({ isCompact }: { isCompact?: boolean }) {
  return (
    <span className="flex items-center gap-2 text-base font-semibold tracking-tight">
      <Image src="/icon.svg" alt="" width={16} height={16} />
      <span className={isCompact ? 'max-sm:sr-only' : undefined}>chunkwatch</span>
    </span>
  );
}
