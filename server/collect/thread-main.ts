/** A worker thread, which does one task and ends. */
import { parentPort, workerData } from 'node:worker_threads';
import { messageOf, UserError } from '../model/errors';
import type { Progress } from './job';
import { merge } from './merge';
import { preview } from './preview';
import type { Message } from './job';

export const tasks = { merge, preview };

const { task, input } = workerData as { task: keyof typeof tasks; input: never };
const send = (message: Message) => parentPort?.postMessage(message);

let sentAt = 0;
const progress: Progress = (share) => {
  if (Date.now() - sentAt < 200) return;
  sentAt = Date.now();
  send({ share });
};

await tasks[task](input, progress).then(
  (result) => send({ result }),
  (error: unknown) => send({ failure: messageOf(error), isInput: error instanceof UserError }),
);
