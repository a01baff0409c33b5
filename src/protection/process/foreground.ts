import { constants } from 'node:os';
import { isatty } from 'node:tty';
import { codeOf, messageOf, UserError } from '../../base/errors';
import type { Environment } from '../server';
import { spawnProgram } from './spawn';

const fromKeyboard: readonly NodeJS.Signals[] = ['SIGINT', 'SIGQUIT'];
const relayed: readonly NodeJS.Signals[] = [...fromKeyboard, 'SIGTERM', 'SIGHUP', 'SIGUSR1', 'SIGUSR2'];

/** Runs a program on our own terminal and streams, and gives its exit code or the signal that ended it. */
export function runInForeground(
  program: string,
  args: readonly string[],
  given: Environment = process.env,
): Promise<number | NodeJS.Signals> {
  // The launcher sets this to run us on the editor's Node. It would turn any Electron program below us into Node too.
  const env = 'electron' in process.versions ? { ...given, ELECTRON_RUN_AS_NODE: undefined } : given;
  // A terminal sends these to the program too, and a second Ctrl+C means something else to most clients.
  const hasKeyboard = [0, 1, 2].some(isatty);
  const relay = (signal: NodeJS.Signals): void => {
    if (!(hasKeyboard && fromKeyboard.includes(signal))) child.kill(signal);
  };
  const signals = relayed.filter((signal) => signal in constants.signals);
  for (const signal of signals) process.on(signal, relay);
  const child = spawnProgram(program, args, { stdio: 'inherit', env });
  return new Promise<number | NodeJS.Signals>((resolve, reject) => {
    child.once('exit', (code, signal) => resolve(signal ?? code ?? 0));
    child.once('error', (error) => {
      const cause = codeOf(error) === 'ENOENT' ? 'it is not installed, or not on PATH' : messageOf(error);
      reject(new UserError(`"${program}" did not start: ${cause}.`));
    });
  }).finally(() => signals.forEach((signal) => process.off(signal, relay)));
}

/** Ends this process as the program ended. The code is for a signal that Node ignores. */
export function endLike(outcome: number | NodeJS.Signals): number {
  if (typeof outcome === 'number') return outcome;
  process.kill(process.pid, outcome);
  return 128 + constants.signals[outcome];
}
