import { ImageOff } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import type { RunView } from '@/server/model/api/views';
import { causeOfCell, stateOfCell } from '@/server/model/attempt/states';
import { useContent } from '../data/contents';
import { StateIcon } from '../states/StateIcon';
import { describeState } from '../states/StateLabel';
import { Spinner } from '../ui/Button';
import type { Shape } from './layout';
import { PictureImage } from './PictureImage';

interface Props {
  run: RunView;
  output: string;
  chunk: number;
  cell: number;
  /** It then also says why there is no picture. */
  isLarge?: boolean;
  onShape?: (shape: Shape) => void;
}

function Note({ icon, word, why, isLarge }: { icon: ReactNode; word: string; why?: string; isLarge?: boolean }) {
  return (
    <span
      title={why}
      className={`flex size-full flex-col items-center justify-center gap-1 p-1 text-center text-muted ${isLarge ? '' : 'bg-page text-xs'}`}
    >
      {icon}
      {word}
      {isLarge && <span className="max-w-md wrap-anywhere">{why}</span>}
    </span>
  );
}

const noPicture = <ImageOff aria-hidden size={15} className="shrink-0" />;

function Done({ run, output, chunk, isLarge, onShape }: Props) {
  const { data, error } = useContent(run, chunk, output);
  const aspect = data?.kind === 'picture' ? data.width / data.height : null;
  const width = data?.kind === 'picture' ? data.width : null;
  useEffect(() => {
    if (aspect && width) onShape?.({ aspect, width });
  }, [aspect, width, onShape]);

  if (error) return <Note icon={noPicture} word="not loaded" why={error.message} isLarge={isLarge} />;
  if (!data) return isLarge ? <Note icon={<Spinner />} word="Loading…" isLarge /> : <Note icon={null} word="" />;
  if (data.kind === 'none') {
    const icon = data.reason === 'fetching' ? <StateIcon state="done" /> : noPicture;
    return <Note icon={icon} word={data.reason} why={data.why} isLarge={isLarge} />;
  }
  if (data.kind !== 'picture') return null;
  // The white behind a large one ends where it does.
  const style = isLarge ? { aspectRatio: `${aspect}`, width: `min(100cqw, 100cqh * ${aspect})` } : undefined;
  return <PictureImage picture={data} alt={output} className={isLarge ? '' : 'size-full'} style={style} />;
}

/** Fills its box with a chunk's picture, or else with its state. */
export function ChunkPicture(props: Props) {
  const state = stateOfCell(props.cell);
  if (state === 'done') return <Done {...props} />;
  const word = describeState(state, causeOfCell(props.cell));
  return <Note icon={<StateIcon state={state} />} word={word} isLarge={props.isLarge} />;
}
