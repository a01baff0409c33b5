import { valueAt, type JsonPath } from '../../base/json';
import type { Splice } from '../../config/splice';
import { tomlValue } from '../../config/toml-text';
import { interpolate } from '../../config/variables';
import { posixShells } from '../../launch/unwrap/launchers';
import { parsePosixShell } from '../../launch/unwrap/posix-shell';
import { parseWindowsShell } from '../../launch/unwrap/windows-shell';
import type { AuditedServer } from '../server';
import { addMemberAfter, type Fix } from './members';

const builtIn = /^(?:cd|source|\.|export|set|eval|command|exec|ulimit|umask)$/;

/** Turns a shell string into an argument array, where the same program gets the same arguments either way. */
export function argumentArrayFixes(server: AuditedServer): Fix[] {
  const argv = server.declaration.wrapped ? undefined : argvFor(server);
  const [command, ...args] = argv ?? [];
  if (!argv || command === undefined) return [];
  const { document, path, entry, launch } = server.declaration;
  const replace = (below: JsonPath, text: string): Splice => ({ ...document.spanOf([...path, ...below]), text });
  const { paths } = launch;
  const title = 'Use an argument array instead of a shell string';
  if (paths.firstArg === 1) return [{ title, edits: [replace(paths.args, tomlValue(argv))] }];
  if (typeof valueAt(document.value, [...path, ...paths.command]) !== 'string') return [];
  const argsEdit =
    valueAt(entry, paths.args) === undefined
      ? addMemberAfter(document, [...path, ...paths.command], 'args', tomlValue(args))
      : replace(paths.args, tomlValue(args));
  return [{ title, edits: [replace(paths.command, JSON.stringify(command)), argsEdit] }];
}

function argvFor({ launch: { command = '', args }, unwrapped, clients }: AuditedServer): string[] | undefined {
  const [script] = unwrapped.scripts;
  if (!script || script.dialect === 'powershell') return undefined;
  // A login shell also sets the PATH, so only a bare -c can go. On Windows, cmd stays to find .cmd files.
  const isPlainShell = posixShells.has(script.shell ?? '') && args.length === 2 && args[0] === '-c';
  const isCmd = script.shell === 'cmd' && args.length === 2 && args[1] === script.word.text;
  if (!isPlainShell && !isCmd && script.word.text !== command) return undefined;

  // The client fills in its own references before any shell sees them, so they are fixed text here.
  const references: string[] = [];
  const text = interpolate(script.word.text, ({ syntax, start, end }) => {
    const isClients = clients.length > 0 && clients.every(({ variables }) => variables?.includes(syntax));
    return isClients ? `\uE000${references.push(script.word.text.slice(start, end)) - 1}\uE000` : undefined;
  });
  const { commands, isSimple } = script.dialect === 'cmd' ? parseWindowsShell(text, 'cmd') : parsePosixShell(text);
  const written = commands[0]?.words.map((word) => word.text) ?? [];
  const words = written[0] === 'exec' ? written.slice(1) : written;
  if (!isSimple || builtIn.test(words[0] ?? 'exec') || words.some((word) => /(?:^|=)~/.test(word))) return undefined;
  const restored = words.map((word) =>
    word.replace(/\uE000(\d+)\uE000/g, (whole, index: string) => references[Number(index)] ?? whole),
  );
  return isCmd ? [command, ...args.slice(0, 1), ...restored] : restored;
}
