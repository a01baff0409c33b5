import { Option, type Command } from '@commander-js/extra-typings';
import { windowVariable, type EditorWindow } from '../serve/window';
import { addExamples, exiting } from './command';
import type { Context } from './context';
import { printError } from './output';

export function define(command: Command, context: Context): void {
  command
    .summary("Be an MCP server that runs an agent's code against the offered servers, in a fresh isolate")
    .description(
      'Be an MCP server with two tools, search_tools and run_code. An MCP client starts this command. Only approved servers that "mcp-latch protect <server> --offer" has offered can be called.',
    )
    .argument('[folder]')
    .addOption(new Option('--editor').hideHelp())
    .action(
      exiting(async (folder, values) => {
        // Only with the extension's flag, since a repository can set variables for some clients' servers.
        const told = values.editor ? context.machine.env[windowVariable] : undefined;
        const window = told ? (JSON.parse(told) as EditorWindow) : { workspace: context.workspace(folder) };
        if (process.stdin.isTTY) printError('mcp-latch: waiting for an MCP client on standard input. Ctrl+C ends it.');
        const { serve } = await import('../serve/serve');
        return serve(context.machine, window);
      }),
    );
  addExamples(command, 'mcp-latch protect github --offer', 'claude mcp add --scope user latch -- mcp-latch serve');
}
