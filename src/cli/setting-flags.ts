import { Option } from '@commander-js/extra-typings';
import type { SettingsChange } from '../protection/settings';
import { collect } from './command';

const switches = {
  'allow-localhost': 'allow services on this machine',
  'allow-progress': 'a progress report restarts the time limit',
  'limits-only': 'limits and tool pins with no sandbox, where none can be had',
  offer: 'let programs run by "serve" call it',
  'code-fetch': 'let such a program fetch the allowed hosts',
};

/** The options of `protect` that change a setting. */
export const settingFlags: Option[] = [
  ...Object.entries({
    '--allow-host <host>': 'allow a host, exact or *.example.com (default: no network)',
    '--read <path>': 'allow reading a file or folder (default: only its own code)',
    '--write <path>': 'allow writing a file or folder (default: only a private home)',
    '--remove <item>': 'take back a host or a path',
  }).map(([flags, help]) => new Option(flags, help).argParser(collect)),
  ...Object.entries({
    '--memory <MB>': 'for all its processes (default: 512)',
    '--timeout <seconds>': 'for each tool call (default: 30)',
    '--max-calls <n>': 'tool calls a minute (default: 100)',
    '--code-memory <MB>': 'for a program run by "serve" (default: 128)',
    '--code-timeout <seconds>': 'for such a program (default: 30)',
    '--code-max-calls <n>': 'for such a program (default: 100)',
  }).map(([flags, help]) => new Option(flags, help).argParser(Number)),
  ...Object.entries(switches).flatMap(([name, help]) => [
    new Option(`--${name}`, help),
    new Option(`--no-${name}`).hideHelp(),
  ]),
];

export function changeIn(values: Record<string, unknown>): SettingsChange {
  return {
    mode: values.limitsOnly === undefined ? undefined : values.limitsOnly ? 'limits' : 'confine',
    add: { allowedHosts: values.allowHost, readPaths: values.read, writePaths: values.write },
    remove: values.remove,
    allowLocalhost: values.allowLocalhost,
    allowProgress: values.allowProgress,
    offer: values.offer,
    memoryMb: values.memory,
    timeoutSeconds: values.timeout,
    maxCallsPerMinute: values.maxCalls,
    code: {
      memoryMb: values.codeMemory,
      timeoutSeconds: values.codeTimeout,
      maxCalls: values.codeMaxCalls,
      fetch: values.codeFetch,
    },
  } as SettingsChange;
}
