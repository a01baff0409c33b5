import { valueAt, type Json } from '../../base/json';
import { pathsOf, type Machine } from '../../base/machine';
import type { Declaration } from '../../config/model';
import type { Host, StdioAttempt, Unrewritten } from './attempt';
import { withoutBatchShell } from './batch-shell';

const sandboxVariables = [
  'TMPDIR',
  'SRT_DEBUG',
  'NODE_USE_ENV_PROXY',
  'VSCODE_INSPECTOR_OPTIONS',
  'ELECTRON_RUN_AS_NODE',
];

/** Each launch that the editor could have turned into this one, beginning with itself. */
export function readingsOf(attempt: StdioAttempt, machine: Machine, host: Host): Unrewritten[] {
  const readings: Unrewritten[] = [{ ...attempt, exempt: [], appliesTo: () => true }];
  for (const undo of [withoutBatchShell, withoutSandbox, withoutNodeDebugger, withoutPythonDebugger])
    readings.push(...readings.flatMap((reading) => undo(reading, machine, host) ?? []));
  return readings;
}

function withoutSandbox(reading: Unrewritten, machine: Machine, { appRoot }: Host): Unrewritten | undefined {
  const { delimiter } = pathsOf(machine);
  const isInstalled = (path: string): boolean => isInside(path, appRoot, machine);
  const separator = reading.argv.indexOf('--');
  const [runtime = '', flag] = reading.argv.slice(separator - 3, separator);
  const node = separator === 4 ? reading.argv[0] : undefined;
  const isWrapper =
    isInstalled(runtime) && /sandbox-runtime[\\/]dist[\\/]cli\.js$/.test(runtime) && flag === '--settings';
  const isEditorsNode = node === undefined ? separator === 3 : node === process.execPath || node === `${appRoot}/node`;
  if (!isWrapper || !isEditorsNode) return undefined;

  const env = new Map(reading.env);
  const searchPath = env.get('PATH')?.split(delimiter) ?? [];
  if (isInstalled(searchPath.at(-1) ?? '')) env.set('PATH', searchPath.slice(0, -1).join(delimiter));
  return {
    ...reading,
    argv: reading.argv.slice(separator + 1).map((word) => word.slice(1, -1).replaceAll(`'\\''`, `'`)),
    env,
    exempt: sandboxVariables,
    appliesTo: ({ entry }) => entry.sandboxEnabled === true,
  };
}

function withoutNodeDebugger(reading: Unrewritten): Unrewritten | undefined {
  const [command = '', first = '', ...rest] = reading.argv;
  if (!/^--inspect-brk=127\.0\.0\.1:\d+$/.test(first)) return undefined;
  return {
    ...reading,
    argv: [command, ...rest],
    appliesTo: (declaration) => debugOption(declaration, 'type') === 'node' && reading.appliesTo(declaration),
  };
}

/** debugpy is the declared `debugpyPath`, else a script of the Python extension, else the one on PATH. */
function withoutPythonDebugger(reading: Unrewritten, machine: Machine, host: Host): Unrewritten | undefined {
  const start = reading.argv.indexOf('--wait-for-client');
  const [connect, address = '', ...args] = reading.argv.slice(start + 1);
  if (start < 1 || start > 2 || connect !== '--connect' || !/^127\.0\.0\.1:\d+$/.test(address)) return undefined;
  const [program = '', script] = reading.argv.slice(0, start);
  const isScriptInstalled = host.extensionFolders.some((folder) => isInside(script ?? '', folder, machine));
  return {
    ...reading,
    argv: [program, ...args],
    isProgram: script === undefined ? () => true : reading.isProgram,
    appliesTo: (declaration) =>
      debugOption(declaration, 'type') === 'debugpy' &&
      (script === undefined ? program === (debugOption(declaration, 'debugpyPath') ?? 'debugpy') : isScriptInstalled) &&
      reading.appliesTo(declaration),
  };
}

function debugOption({ entry }: Declaration, name: string): Json | undefined {
  return valueAt(entry, ['dev', 'debug', name]);
}

function isInside(path: string, folder: string, machine: Machine): boolean {
  const paths = pathsOf(machine);
  return paths.normalize(path).startsWith(folder + paths.sep);
}
