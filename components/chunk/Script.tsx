import type { AttemptView, ChunkDetail } from '@/server/model/api/views';
import { useScript } from '../data/details';
import { Unloaded } from '../ui/Placeholder';
import { Listing } from '../ui/text';

function Part({ title, text }: { title: string; text: string | null }) {
  if (!text) return null;
  return (
    <div className="flex flex-col gap-1">
      <h3 className="caption font-medium">{title}</h3>
      <Listing text={text} />
    </div>
  );
}

export function Script({ run, chunk, attempt }: { run: string; chunk: ChunkDetail; attempt: AttemptView }) {
  const script = useScript(run, chunk.index, attempt.number, attempt.state);
  if (!script.data) return <Unloaded what="the script" query={script} />;
  const variables = Object.entries(chunk.variables).map(([name, value]) => `${name}=${value}`);
  return (
    <div role="group" aria-label="Script" tabIndex={0} className="flex flex-1 basis-0 flex-col gap-3 overflow-y-auto">
      <Part title="What the scheduler wrote" text={script.data.schedulerOutput} />
      <Part title="Command" text={script.data.command} />
      <Part title="Variables" text={variables.join('\n')} />
      <Part title="Job script" text={script.data.job ?? 'There is none on file.'} />
    </div>
  );
}
