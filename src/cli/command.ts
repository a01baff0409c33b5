import { Option, type Command } from '@commander-js/extra-typings';
import { UserError } from '../base/errors';

export const exitCodes = { fine: 0, needsAttention: 1, failed: 2 } as const;

export class UsageError extends UserError {}

/** Makes an action of a job that returns the exit code. */
export function exiting<Args extends unknown[]>(
  job: (...args: Args) => number | Promise<number>,
): (...args: Args) => Promise<void> {
  return async (...args) => {
    process.exitCode = await job(...args);
  };
}

export function addExamples(command: Command, ...examples: string[]): void {
  command.addHelpText('after', `\nExamples:${examples.map((example) => `\n  ${example}`).join('')}`);
}

export const textOrJson = new Option('--format <format>', 'how to print it')
  .choices(['text', 'json'] as const)
  .default('text' as const);

/** For an option that may be given several times. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** Whether all of these last arguments stood after "--", where none can be taken for an option of ours. */
export function followsSeparator(argv: readonly string[]): boolean {
  return process.argv.at(-argv.length - 1) === '--';
}
