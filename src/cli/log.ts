import type { Command } from '@commander-js/extra-typings';
import { readHistory, type HistoryEvent } from '../approval/history';
import { visible } from '../base/visible';
import { addExamples, textOrJson } from './command';
import type { Context } from './context';
import { nameOf, print } from './output';

export function define(command: Command, context: Context): void {
  command
    .description('Print the history of decisions and launches')
    .argument('[server]')
    .addOption(textOrJson)
    .action((server, { format }) => {
      const events = readHistory(context.machine).filter(
        ({ id, name }) => server === undefined || id === server || name === server,
      );
      print(
        format === 'json'
          ? JSON.stringify({ version: 1, events })
          : events.map(lineFor).join('\n') || 'Nothing is recorded yet.',
      );
    });
  addExamples(command, 'mcp-latch log', 'mcp-latch log github --format json');
}

function lineFor(event: HistoryEvent): string {
  const { time, kind, by, file, detail } = event;
  const rest = visible(`(${by}) ${file}${detail === undefined ? '' : `: ${detail}`}`);
  return `${visible(time.replace(/\.\d+Z$/, 'Z'))}  ${visible(kind).padEnd(10)} ${nameOf(event)} ${rest}`;
}
