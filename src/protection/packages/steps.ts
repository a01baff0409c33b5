import { Writable } from 'node:stream';
import { visible } from '../../base/visible';
import { programName } from '../../launch/unwrap/model';
import { StepFailed, type Step } from '../../locking/managers/manager';
import type { Notify } from '../notice';
import { supervise, type Spawned } from '../process/supervise';

const memoryMb = 4096;
const minutes = 10;
const maxComplaint = 64 * 1024;

export type SpawnStep = (step: Step, notify: Notify) => Spawned | Promise<Spawned>;

export interface Watching {
  /** Gets what the package manager says. */
  readonly log?: Writable;
  readonly signal?: AbortSignal;
}

/** Runs one command of a package manager, which ends when we do. Gives its standard output. */
export async function runStep(step: Step, spawn: SpawnStep, { log, signal }: Watching): Promise<string> {
  signal?.throwIfAborted();
  let [output, complaints] = ['', ''];
  const errors = new Writable({
    write(chunk: Buffer, _encoding, done) {
      complaints = (complaints + chunk.toString()).slice(-maxComplaint);
      log?.write(chunk);
      done();
    },
  });
  const notify: Notify = ({ message }) => void errors.write(`${message}\n`);
  const running = supervise(await spawn(step, notify), memoryMb, errors, notify);
  running.input.end();
  running.output.setEncoding('utf8').on('data', (text: string) => (output += text));
  const stop = (): void => running.stop(signal?.aborted ? 'It was stopped.' : `It took more than ${minutes} minutes.`);
  const timer = setTimeout(stop, minutes * 60_000);
  signal?.addEventListener('abort', stop);
  const { code, reason } = await running.ended;
  clearTimeout(timer);
  signal?.removeEventListener('abort', stop);
  if (code === 0) return output;
  // pnpm complains on its standard output.
  log?.write(output);
  const program = visible(programName(step.argv[0] ?? ''));
  const ending =
    code === 127
      ? `${program} was not found.`
      : `${program} failed. ${reason.startsWith('It ') ? reason : 'Its output says why.'}`;
  throw new StepFailed(`The server's package could not be fetched: ${ending}`, complaints + output);
}
