import { findServer } from '../approval/lookup';
import { UserError } from '../base/errors';
import { visible } from '../base/visible';
import { acceptLapse } from '../enforcement/protect/lapses';
import { ProtectionToggle } from '../enforcement/protect/toggle';
import { keepUncommitted } from '../enforcement/protect/wrapping';
import type { Ask } from '../protection/resolve';
import type { SettingsChange } from '../protection/settings';
import { exitCodes, parseOptions, required, UsageError, type Command } from './command';
import { nameOf, print } from './output';
import { describeProtection } from './protection-status';

const [flag, text, list] = [{ type: 'boolean' }, { type: 'string' }, { type: 'string', multiple: true }] as const;
const options = {
  'allow-host': list,
  read: list,
  write: list,
  remove: list,
  memory: text,
  timeout: text,
  'max-calls': text,
  'code-memory': text,
  'code-timeout': text,
  'code-max-calls': text,
  'allow-localhost': flag,
  'no-allow-localhost': flag,
  'allow-progress': flag,
  'no-allow-progress': flag,
  offer: flag,
  'no-offer': flag,
  'code-fetch': flag,
  'no-code-fetch': flag,
  'limits-only': flag,
  'no-limits-only': flag,
  'edit-config': flag,
  partial: flag,
  'update-package': flag,
  'approve-tool': list,
  show: flag,
  off: flag,
};
type Values = ReturnType<typeof parseOptions<typeof options>>['values'];

export const command: Command = {
  summary: 'Confine an approved server, limit it and pin its tools',
  usage:
    '<server> [--allow-host H] [--allow-localhost] [--read P] [--write P] [--memory MB] [--timeout S] [--max-calls N] [--offer] [--off]',
  details: [
    'Turns protection on after a trial start, or changes the settings given and keeps the rest.',
    '--allow-host H      allow a host, exact or *.example.com (default: no network)',
    '--allow-localhost   allow services on this machine',
    '--read P, --write P allow a file or folder (default: only its own code and a private home)',
    '--remove X          take back a host or a path',
    '--memory MB         for all its processes (default: 512)',
    '--timeout S         for each tool call (default: 30)',
    '--allow-progress    a progress report restarts the time limit',
    '--max-calls N       tool calls a minute (default: 100)',
    '--limits-only       limits and tool pins with no sandbox, where none can be had',
    "--edit-config       rewrite a repository's or VS Code's entry too, to cover every client",
    '--partial           confine it even though a client would still start it directly',
    '--offer             let programs run by "serve" call it',
    '--code-timeout S, --code-memory MB, --code-max-calls N, --code-fetch',
    '                    limits for such a program (default: 30, 128, 100, no fetch)',
    '--show              print the settings, pinned tools, refusals and withheld changes',
    '--approve-tool HEX  approve a withheld change, by the digest that --show gives',
    '--update-package    download its npx or uvx package again',
    '--off               turn protection off and restore the entry',
    'Each setting that is a switch has an opposite, such as --no-allow-localhost.',
  ],
  examples: ['mcp-latch protect github --allow-host api.github.com', 'mcp-latch protect files --write ./notes'],
  async run(args, context) {
    const { values, positionals } = parseOptions(args, options, 1);
    if ((values.off ?? values.show) && Object.keys(values).length > 1)
      throw new UsageError('--off and --show take no other option.');
    const survey = context.survey();
    const server = findServer(survey, required(positionals[0], '<server>'));
    const toggle = new ProtectionToggle(server, survey.places, await context.decisions());
    const { declaration } = server;
    if (values.off) {
      await toggle.turnOff();
      print(`Protection is off for ${nameOf(declaration)}.`);
      return exitCodes.fine;
    }

    if (!values.show) {
      const current = server.record?.protection;
      const change = changeIn(values);
      const settings = toggle.preview(change);
      const needsTrial = current?.mode !== settings.mode || values['update-package'] === true;
      if (needsTrial && values['approve-tool'])
        throw new UserError('--approve-tool is for a server whose protection is already on.');
      for (const digest of values['approve-tool'] ?? []) print(`Approved: ${await toggle.approveWithheld(digest)}.`);
      if (!needsTrial) await toggle.change(change);
      const ask = declaration.launch.transport === 'stdio' ? inputStandIn : undefined;
      const reach = values['edit-config'] ? 'edit config' : values.partial ? 'partial' : undefined;
      if (reach === 'partial') acceptLapse(context.machine, declaration);
      const edited = needsTrial ? await toggle.turnOn(settings, { ask, reach }) : toggle.wrap(values['edit-config']);
      if (edited !== undefined) print(`Edited ${visible(edited)} to start it through the launcher.`);
      if (edited === declaration.file && declaration.scope === 'workspace') print(keepUncommitted);
    }
    print(describeProtection(context.server(declaration.id), context.machine, values.show === true).join('\n'));
    if (!values.show) print('Restart the server if it is running.');
    return exitCodes.fine;
  },
};

/** Only VS Code knows an input's value, and a server rarely needs the real one to list its tools. */
const inputStandIn: Ask = ({ syntax }) => (syntax === 'input' ? 'trial' : undefined);

function changeIn(values: Values): SettingsChange {
  const number = (value: string | undefined): number | undefined => (value === undefined ? undefined : Number(value));
  const choice = (
    name: 'allow-localhost' | 'allow-progress' | 'offer' | 'code-fetch' | 'limits-only',
  ): boolean | undefined => (values[`no-${name}`] ? false : values[name]);
  const limitsOnly = choice('limits-only');
  return {
    mode: limitsOnly === undefined ? undefined : limitsOnly ? 'limits' : 'confine',
    add: { allowedHosts: values['allow-host'], readPaths: values.read, writePaths: values.write },
    remove: values.remove,
    allowLocalhost: choice('allow-localhost'),
    allowProgress: choice('allow-progress'),
    offer: choice('offer'),
    memoryMb: number(values.memory),
    timeoutSeconds: number(values.timeout),
    maxCallsPerMinute: number(values['max-calls']),
    code: {
      memoryMb: number(values['code-memory']),
      timeoutSeconds: number(values['code-timeout']),
      maxCalls: number(values['code-max-calls']),
      fetch: choice('code-fetch'),
    },
  };
}
