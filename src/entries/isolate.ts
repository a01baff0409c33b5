// A worker thread of `serve`. It runs one program at a time, each in a new isolate.
import { parentPort, workerData } from 'node:worker_threads';
import { Isolate } from '../serve/isolate/isolate';
import type { FromWorker, Script, ToWorker, WorkerSetup } from '../serve/isolate/messages';

const setup = workerData as WorkerSetup;
let current: Isolate | undefined;
/** Made ahead of time, so that a program does not wait for it. */
let next = Isolate.create(setup, post);

function post(message: FromWorker): void {
  parentPort?.postMessage(message);
  if (message.type !== 'end') return;
  current = undefined;
  if (message.isReusable) next = Isolate.create(setup, post);
}

async function run(program: Script): Promise<void> {
  current = await next;
  current.run(program);
}

parentPort?.on('message', (message: ToWorker) => {
  if (message.type === 'run') void run(message.program);
  else current?.reply(message.id, message.outcome);
});
