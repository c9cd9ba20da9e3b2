/** Runs a merge in a thread of its own, so that it never delays a poll or a click, and its memory goes when it ends. */
import { Worker } from 'node:worker_threads';
import { badInput } from '../model/errors';
import { packageFile } from '../system/paths';
import type { Message, Progress } from './job';
import type { tasks } from './thread-main';

type Tasks = typeof tasks;

export function inThread<Task extends keyof Tasks>(
  task: Task,
  input: Parameters<Tasks[Task]>[0],
  progress?: Progress,
  signal?: AbortSignal,
) {
  return new Promise<Awaited<ReturnType<Tasks[Task]>>>((resolve, reject) => {
    // A small young generation makes it collect its buffers sooner.
    const worker = new Worker(packageFile('dist', 'merge-thread.js'), {
      workerData: { task, input },
      resourceLimits: { maxYoungGenerationSizeMb: 8 },
    });
    const stop = () => void worker.terminate();
    signal?.addEventListener('abort', stop);
    worker.on('error', reject).on('exit', () => {
      signal?.removeEventListener('abort', stop);
      reject(new Error('The merge was stopped.'));
    });
    worker.on('message', (message: Message) => {
      if ('share' in message) return progress?.(message.share);
      if ('result' in message) resolve(message.result as Awaited<ReturnType<Tasks[Task]>>);
      else reject(message.isInput ? badInput(message.failure) : new Error(message.failure));
      stop();
    });
  });
}
