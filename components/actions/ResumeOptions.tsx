import { SlidersHorizontal } from 'lucide-react';
import { Popover } from 'radix-ui';
import { type SubmitEvent, useState } from 'react';
import { messageOf } from '@/server/model/errors';
import { parseDuration, parseSize, plural } from '@/server/model/units';
import { useDraft } from '../data/drafts';
import { Button, IconButton } from '../ui/Button';
import { PopoverCard } from '../ui/PopoverCard';
import { reach, type Target, useAction } from './useAction';

const fields = [
  { name: 'memory', label: 'Memory', example: '8G', check: parseSize },
  { name: 'time', label: 'Time', example: '2h', check: parseDuration },
] as const;

/** Resumes with a typed memory or time. */
export function ResumeOptions({ target }: { target: Target }) {
  // What is held gets another request only where that runs no failure again.
  const { count, send } = useAction(reach('again', target.counts) > 0 ? 'again' : 'resume', target);
  const [isOpen, setOpen] = useState(false);
  const { fields: typed, change } = useDraft(`request ${target.run.id}`, { memory: '', time: '' });
  const [mistake, setMistake] = useState<string | null>(null);

  function submit(event: SubmitEvent) {
    event.preventDefault();
    const request = { memory: typed.memory.trim() || undefined, time: typed.time.trim() || undefined };
    try {
      for (const { name, check } of fields) if (request[name]) check(request[name]);
    } catch (error) {
      return setMistake(messageOf(error));
    }
    send({ ...request, raise: true });
    setMistake(null);
    setOpen(false);
  }

  return (
    <Popover.Root open={isOpen} onOpenChange={setOpen}>
      <Popover.Trigger asChild>
        <IconButton icon={SlidersHorizontal} label="Choose memory or time" disabled={count === 0} />
      </Popover.Trigger>
      <PopoverCard label="Memory and time" className="p-3">
        <form onSubmit={submit} className="grid grid-cols-2 gap-2">
          {fields.map(({ name, label, example }) => (
            <label key={name} className="flex flex-col gap-1">
              <span className="caption">{label}</span>
              <input
                className="field"
                placeholder={`e.g. ${example}`}
                value={typed[name]}
                onChange={(event) => change({ [name]: event.target.value })}
              />
            </label>
          ))}
          <div className="col-span-2 flex flex-col gap-2">
            {target.run.resumeWarning && <p className="caption">{target.run.resumeWarning}</p>}
            {mistake && (
              <p role="alert" className="text-xs text-danger wrap-anywhere">
                {mistake}
              </p>
            )}
            <Button type="submit" look="primary">
              Resume {plural(count, 'chunk')}
            </Button>
          </div>
        </form>
      </PopoverCard>
    </Popover.Root>
  );
}
