import Image from 'next/image';

export function Logo() {
  return (
    <span className="flex items-center gap-2 text-base font-semibold tracking-tight">
      <Image src="/icon.svg" alt="" width={16} height={16} />
      chunkwatch
    </span>
  );
}
