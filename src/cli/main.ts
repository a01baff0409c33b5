import { Command, CommanderError } from '@commander-js/extra-typings';
import { version } from '../../package.json';
import { codeOf, messageOf, UserError } from '../base/errors';
import { thisMachine } from '../base/machine';
import { visible } from '../base/visible';
import { addExamples, exitCodes, UsageError } from './command';
import { Context } from './context';
import { maskEarlierDataOnce } from './earlier-data';
import { print, printError } from './output';

/** Each command by its name, with a way to load it. */
export type Commands = ReadonlyMap<string, () => Definition | Promise<Definition>>;
type Definition = { define(command: Command, context: Context): void };
type Afterwards = (name: string, context: Context) => Promise<void>;

export async function main(commands: Commands, afterwards?: Afterwards): Promise<void> {
  const args = process.argv.slice(2);
  const [name = ''] = args;
  try {
    await (
      await programFor(name, commands, afterwards)
    ).parseAsync(args.length > 0 ? args : ['--help'], { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return;
    process.exitCode = exitCodes.failed;
    // For a missing subcommand, the help that was printed is the message.
    if (codeOf(error) !== 'commander.help') report(error, commands.has(name) ? `mcp-latch ${name}` : 'mcp-latch');
  }
}

async function programFor(wanted: string, commands: Commands, afterwards?: Afterwards): Promise<Command> {
  const context = new Context(thisMachine());
  const program = new Command('mcp-latch')
    .description('MCP Latch lets an MCP server start only in the form that you approved.')
    .version(version, '-v, --version')
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ writeOut: (text) => print(text.trimEnd()), outputError: () => undefined })
    .hook('preAction', () => maskEarlierDataOnce(context))
    .hook('postAction', () => afterwards?.(wanted, context))
    .addHelpText('after', '\n<server> is an id from "scan", or a name that only one server has.')
    .addHelpText('after', 'Exit codes: 0 fine, 1 something needs attention, 2 could not do the job.');
  addExamples(
    program,
    'mcp-latch setup            turn blocking on, and review your servers',
    'mcp-latch scan             see what is declared for this folder',
    'mcp-latch review           decide on what is new or changed',
    'mcp-latch exec -- claude   start a client with only approved servers',
  );
  for (const [name, load] of commands) {
    if (name === wanted || !commands.has(wanted)) (await load()).define(program.command(name), context);
  }
  return program;
}

function report(error: unknown, command: string): void {
  const isExpected = error instanceof UserError || codeOf(error) !== undefined;
  const message = isExpected ? messageOf(error) : `internal error: ${(error as Error).stack ?? messageOf(error)}`;
  // Line breaks and indentation are ours. Anything else in a message may come from a config.
  const lines = message.split('\n').map((line) => line.replace(/[^ ].*/s, visible));
  printError(`mcp-latch: ${lines.join('\n').replace(/^error: /, '')}`);
  if (error instanceof UsageError || error instanceof CommanderError) printError(`See "${command} --help".`);
}
