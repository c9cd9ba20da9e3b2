import type { ReactNode } from 'react';
import type { Verb } from '@/server/model/attempt/states';
import { Button } from '../ui/Button';
import { KillButton } from './KillButton';
import { hasMoreActions, MoreActions } from './MoreActions';
import { ReleaseButton } from './ReleaseButton';
import { countingLabel, ResumeButton } from './ResumeButton';
import { ResumeOptions } from './ResumeOptions';
import { BringBackButton, SkipButton } from './SkipButtons';
import { type Target, useAction, usefulReach } from './useAction';

interface Props {
  label: string;
  target: Target;
  /** For a row of a list. */
  small?: boolean;
  /** With the rarer actions. By default, unless it is small. */
  hasMenu?: boolean;
  /** Shows the actions that would reach nothing too, so that no button moves under the pointer. */
  steady?: boolean;
  resumeLabel?: string;
  /** Further buttons, which come first. */
  children?: ReactNode;
}

export function Actions({ label, target, small, hasMenu = !small, steady, resumeLabel, children }: Props) {
  const hold = useAction('hold', target);
  const applies = (action: Verb) => usefulReach(action, target) > 0;
  const shows = (action: Verb) => steady || applies(action);
  return (
    <div
      role="group"
      aria-label={label}
      className={`flex flex-wrap items-center empty:hidden ${small ? 'gap-1' : 'gap-1 max-sm:text-xs sm:gap-2'}`}
    >
      {children}
      {shows('hold') && (
        <Button
          aria-keyshortcuts="h"
          small={small}
          disabled={hold.count === 0}
          busy={hold.isPending}
          onClick={() => hold.send({})}
        >
          Hold
        </Button>
      )}
      {shows('release') && <ReleaseButton aria-keyshortcuts="l" target={target} small={small} />}
      {shows('kill') && <KillButton aria-keyshortcuts="k" target={target} small={small} />}
      {shows('again') && (
        <ResumeButton
          aria-keyshortcuts="r"
          target={target}
          small={small}
          look={applies('again') && !small ? 'primary' : 'plain'}
        >
          {resumeLabel ?? (small ? 'Resume' : countingLabel(target.counts))}
        </ResumeButton>
      )}
      <BringBackButton target={target} small={small} />
      <SkipButton target={target} small={small} look={small ? 'quiet' : 'plain'} />
      {hasMenu && (
        <span className="flex empty:hidden sm:gap-[inherit]">
          {shows('resume') && !target.run.can.includes('run-again') && <ResumeOptions target={target} />}
          {hasMoreActions(target) && <MoreActions target={target} />}
        </span>
      )}
    </div>
  );
}
