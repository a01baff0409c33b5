import type { ShellSyntax, Word } from './model';
import { readOptions, setOf, valuesOf } from './options';

/** What a launcher starts: a command, or text for a shell. */
export type Inner =
  | { readonly command: readonly Word[]; readonly assignments?: readonly Word[] }
  | { readonly script: Word; readonly dialect: ShellSyntax; readonly isEncoded?: boolean };

type Launcher = (words: readonly Word[]) => Inner | undefined;

export const posixShells = setOf('sh bash zsh dash ash ksh mksh fish csh tcsh');
export const elevators = setOf('sudo doas pkexec su runas gsudo run0');

/** The words as one line, the way a shell receives them from a program that joins its arguments. */
function joined(words: readonly Word[], dialect: ShellSyntax): Inner | undefined {
  const [first] = words;
  if (!first) return undefined;
  if (!words.some(({ text }) => /[|&;<>()^`]/.test(text)) && !/\s/.test(first.text)) return { command: words };
  const quote = dialect === 'cmd' && words.length > 1;
  const text = words
    .map(({ text }) => (quote && /^[^"|&]*$/.test(text) && text.includes(' ') ? `"${text}"` : text))
    .join(' ');
  const path = words.length === 1 ? first.path : first.path.slice(0, -1);
  return {
    script: { ...first, text: dialect === 'cmd' ? text.replace(/^"([^"]*[|&][^"]*)"$/, '$1') : text, path },
    dialect,
  };
}

/** A program that takes options, `skipped` operands of its own, then assignments and a command. */
function prefix(valued = '', skipped = 0): Launcher {
  return (words) => {
    const rest = readOptions(words, setOf(valued)).operands.slice(skipped);
    const start = rest.findIndex(({ text }) => !/^[\w%-]+=|^--?$/.test(text));
    return start < 0 ? undefined : { command: rest.slice(start), assignments: rest.slice(0, start) };
  };
}

/** A secret manager or version manager, whose command follows `--`. */
const afterDashes: Launcher = (words) => {
  const dashes = words.findIndex(({ text }) => text === '--');
  return dashes < 0 ? undefined : { command: words.slice(dashes + 1) };
};

const posixShell: Launcher = (words) => {
  const line = readOptions(words, setOf('-o -O --rcfile --init-file --command'));
  const script = valuesOf(line, '--command')[0] ?? (valuesOf(line, '-c').length > 0 ? line.operands[0] : undefined);
  return script && { script, dialect: 'posix' };
};

const cmd: Launcher = (words) => {
  const at = words.findIndex(({ text }) => /^(?:\/[a-z])*\/\/?[ckr](?: |$)/i.test(text));
  const flag = words[at];
  if (!flag) return undefined;
  const attached = flag.text.replace(/^\S+ */, '');
  return joined([...(attached ? [{ ...flag, text: attached }] : []), ...words.slice(at + 1)], 'cmd');
};

const powershell: Launcher = (words) => {
  for (let index = 1; index < words.length; index++) {
    const name = /^(?:--?|\/)(\w+)$/.exec(words[index]?.text ?? '')?.[1]?.toLowerCase();
    if (name === undefined)
      return /^[^;|]*\.ps1$/i.test(words[index]?.text ?? '') ? undefined : joined(words.slice(index), 'powershell');
    // Any unambiguous start of a parameter's name will do.
    if ('command'.startsWith(name)) return joined(words.slice(index + 1), 'powershell');
    if ('file'.startsWith(name)) return undefined;
    const next = words[index + 1];
    if (next && (name === 'ec' || 'encodedcommand'.startsWith(name))) {
      const text = Buffer.from(next.text, 'base64').toString('utf16le');
      return { script: { ...next, text }, dialect: 'powershell', isEncoded: true };
    }
    if (/^(?:e[xp]|w|v|inp|o|conf|settings)/.test(name)) index++;
  }
  return undefined;
};

const wsl: Launcher = (words) => {
  const line = readOptions(words, setOf('-d --distribution -u --user --cd --shell-type'));
  const isDirect = valuesOf(line, '-e', '--exec').length > 0 || posixShells.has(line.operands[0]?.text ?? '');
  return isDirect ? { command: line.operands } : joined(line.operands, 'posix');
};

const env: Launcher = (words) => {
  const valued = '-u --unset -C --chdir -S --split-string';
  const line = readOptions(words, setOf(valued));
  const [split] = valuesOf(line, '-S', '--split-string');
  return split ? joined([split, ...line.operands], 'posix') : prefix(valued)(words);
};

const su: Launcher = (words) => {
  const at = words.findIndex(({ text }) => /^-l?c$|^--command$/.test(text));
  const script = at < 0 ? undefined : words[at + 1];
  return script && { script, dialect: 'posix' };
};

const packageModule: Launcher = (words) =>
  words[1]?.text === '-m' && /^(?:pip|pipx|uv)$/.test(words[2]?.text ?? '') ? { command: words.slice(2) } : undefined;

const launchers = new Map<string, Launcher>([
  ['cmd', cmd],
  ['powershell', powershell],
  ['pwsh', powershell],
  ['wsl', wsl],
  ['env', env],
  ['su', su],
  ['eval', (words) => joined(words.slice(1), 'posix')],
  [
    'runas',
    (words) =>
      joined(
        words.slice(1).filter(({ text }) => !text.startsWith('/')),
        'cmd',
      ),
  ],
  ['sudo', prefix('-u --user -g --group -h --host -p --prompt -C -D --chdir -R -T -U')],
  ['doas', prefix('-u -C')],
  ['pkexec', prefix('--user')],
  ['run0', prefix('-u --user -g --group -D --chdir')],
  ['gsudo', prefix('-u --user -i --integrity')],
  ['timeout', prefix('-s --signal -k --kill-after', 1)],
  ['nice', prefix('-n --adjustment')],
  ['stdbuf', prefix('-i -o -e')],
  ['exec', prefix('-a')],
  ['arch', prefix()],
  ['xargs', prefix('-I -n -P -d -a -L')],
  [
    'start',
    (words) => ({ command: words.filter(({ text }, index) => index > 0 && !/^(?:\/(?:b|min|wait)|)$/i.test(text)) }),
  ],
  ['python', packageModule],
  ['python3', packageModule],
]);
for (const name of posixShells) launchers.set(name, posixShell);
for (const name of setOf('nohup setsid command call time busybox cross-env caffeinate')) launchers.set(name, prefix());
for (const name of setOf('op doppler infisical dotenv dotenvx mise fnm aws-vault')) launchers.set(name, afterDashes);

/** What the program starts, if starting something else is all that it does. */
export function innerOf(name: string, words: readonly Word[]): Inner | undefined {
  return launchers.get(name)?.(words);
}
