import { execFile, execFileSync } from 'node:child_process';
import { promisify } from 'node:util';
import { megabyte } from './files';
import type { Machine } from './machine';
import { programFile } from './programs';

const timeoutMs = 5000;

interface GitOptions {
  readonly cwd: string;
  readonly env: Machine['env'];
  readonly timeout: number;
  readonly maxBuffer: number;
  readonly windowsHide: boolean;
}

/** What git prints. Throws if it is missing, fails or takes too long. */
export function askGit(folder: string, args: readonly string[], machine: Machine, input = ''): Buffer {
  const [file, argv, options] = gitCommand(folder, args, machine);
  return execFileSync(file, argv, { ...options, input, stdio: 'pipe' });
}

/** Like `askGit`, for an answer that nothing waits for. */
export async function askGitLater(folder: string, args: readonly string[], machine: Machine): Promise<string> {
  return (await promisify(execFile)(...gitCommand(folder, args, machine))).stdout;
}

/**
 * A repository's config can name programs: a pager, a file monitor, filters, a signature checker. Commands that only
 * read objects and refs call none of them. They would fetch an object that a partial clone lacks, so no protocol is allowed.
 */
function gitCommand(folder: string, args: readonly string[], machine: Machine): [string, string[], GitOptions] {
  const env = {
    ...Object.fromEntries(Object.entries(machine.env).filter(([name]) => !/^GIT_/i.test(name))),
    GIT_ALLOW_PROTOCOL: 'none',
    GIT_NO_LAZY_FETCH: '1',
    GIT_LITERAL_PATHSPECS: '1',
  };
  const settings = ['core.fsmonitor=', 'log.showSignature=false', 'i18n.logOutputEncoding=UTF-8'];
  const guards = ['--no-pager', '--no-replace-objects', ...settings.flatMap((setting) => ['-c', setting])];
  const options = { cwd: machine.home, env, timeout: timeoutMs, maxBuffer: 16 * megabyte, windowsHide: true };
  return [programFile('git', env), [...guards, '-C', folder, ...args], options];
}
