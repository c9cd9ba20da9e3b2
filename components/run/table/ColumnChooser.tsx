import { Columns3 } from 'lucide-react';
import { Popover } from 'radix-ui';
import { Button } from '../../ui/Button';
import { PopoverCard } from '../../ui/PopoverCard';
import type { Column } from './columns';

interface Props {
  columns: Column[];
  /** Their keys. */
  hidden: string[];
  onHide: (hidden: string[]) => void;
}

export function ColumnChooser({ columns, hidden, onHide }: Props) {
  const count = columns.filter(({ key }) => hidden.includes(key)).length;
  return (
    <Popover.Root>
      <Popover.Trigger asChild>
        <Button small look="quiet">
          <Columns3 aria-hidden size={12} />
          Columns{count > 0 && ` (${count} hidden)`}
        </Button>
      </Popover.Trigger>
      <PopoverCard
        label="Columns"
        className="flex max-h-(--radix-popover-content-available-height) flex-col gap-1.5 p-1.5"
      >
        <div className="overflow-y-auto">
          {columns.map(({ key, title }) => (
            <label
              key={key}
              className="flex min-h-7 cursor-pointer items-center gap-2 rounded-md px-2 wrap-anywhere hover:bg-wash"
            >
              <input
                type="checkbox"
                checked={!hidden.includes(key)}
                onChange={({ target }) =>
                  onHide(target.checked ? hidden.filter((one) => one !== key) : [...hidden, key])
                }
              />
              {title}
            </label>
          ))}
        </div>
        <Button small onClick={() => onHide([])}>
          Show every column
        </Button>
      </PopoverCard>
    </Popover.Root>
  );
}
