import { codeOf } from '../base/errors';
import { visible } from '../base/visible';
import type { Problem } from '../config/model';
import { shown } from '../launch/secrets';

export function print(text: string): void {
  if (process.stdout.listenerCount('error') === 0) process.stdout.on('error', ignoreClosedPipe);
  process.stdout.write(`${text}\n`);
}

export function printError(text: string): void {
  process.stderr.write(`${text}\n`);
}

export function printProblems(problems: readonly Problem[]): void {
  for (const { file, line, message } of problems) printError(`error: ${visible(file)}:${line}: ${shown(message)}`);
}

/** A server's name as it may be printed. */
export function nameOf({ name }: { name: string }): string {
  return `"${shown(name)}"`;
}

/** `mcp-latch scan | head` is no error, and must not change the exit code. */
function ignoreClosedPipe(error: Error): void {
  if (codeOf(error) !== 'EPIPE') throw error;
}
