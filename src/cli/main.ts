import { version } from '../../package.json';
import { codeOf, messageOf, UserError } from '../base/errors';
import { thisMachine } from '../base/machine';
import { visible } from '../base/visible';
import { exitCodes, UsageError } from './command';
import { changesDecisions, commands } from './commands';
import { Context } from './context';
import { maskEarlierDataOnce } from './earlier-data';
import { print, printError } from './output';

export async function main([name, ...args]: string[]): Promise<number> {
  try {
    return await dispatch(name, args);
  } catch (error) {
    const isExpected = error instanceof UserError || codeOf(error) !== undefined;
    const message = isExpected ? messageOf(error) : `internal error: ${(error as Error).stack ?? messageOf(error)}`;
    // Line breaks and indentation are ours. Anything else in a message may come from a config.
    const lines = message.split('\n').map((line) => line.replace(/[^ ].*/s, visible));
    printError(`mcp-latch: ${lines.join('\n')}`);
    if (error instanceof UsageError)
      printError(`See "mcp-latch ${name !== undefined && commands.has(name) ? `${name} ` : ''}--help".`);
    return exitCodes.failed;
  }
}

async function dispatch(name: string | undefined, args: string[]): Promise<number> {
  if (name === '--version' || name === '-v') return printed(version);
  if (name === 'help' && args[0] !== undefined) return dispatch(args[0], ['--help']);
  if (name === undefined || name === 'help' || isHelpFlag(name))
    return printed(await (await import('./help')).overview());

  const load = commands.get(name);
  if (!load) throw new UsageError(`There is no command "${name}".`);
  const { command } = await load();
  const ownArgs = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  if (ownArgs.some(isHelpFlag)) return printed((await import('./help')).helpFor(name, command));
  const context = new Context(thisMachine());
  await maskEarlierDataOnce(context);
  const code = await command.run(args, context);
  if (changesDecisions.has(name)) await (await import('./sync')).keepListsInStep(context);
  return code;
}

function isHelpFlag(argument: string): boolean {
  return argument === '--help' || argument === '-h';
}

function printed(text: string): number {
  print(text);
  return exitCodes.fine;
}
