/** Why nothing will submit the chunks that wait, and which flag of `resume` mends that. */
export const remedies = ['update', 'unfinished'] as const;

export interface Stall {
  reason: string;
  remedy: (typeof remedies)[number] | null;
}

const purposes = { update: 'To write it anew and run again what is missing', unfinished: 'To submit them' };

export function describeStall({ reason, remedy }: Stall, runId: string): string {
  return remedy ? `${reason} ${purposes[remedy]}: chunkwatch resume ${runId} --${remedy}` : reason;
}
