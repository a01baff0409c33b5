// VS Code may resolve an entry in a way that we do not foresee. Such a launch still belongs to its entry.
import type { JsonObject } from '../../base/json';
import { interpolate } from '../../config/variables';
import { programName } from '../../launch/unwrap/model';
import { plainUrl, type HttpAttempt, type Unrewritten } from './attempt';
import type { Expected } from './expected';
import { differingNames, fitsWord } from './match';
import { allFit, fits, unknown } from './pattern';
import { steadyHeader } from './unlisted';

/** The same words but for variables and spelling, or the entry's words with others around and between them. */
export function isNearCommand({ argv }: Unrewritten, expected: Expected): boolean {
  const { command, args } = expected.launch;
  if (command === undefined) return false;
  const patterns = [command, ...args].map(loosePattern);
  if (!isBlank(patterns) && allFit(withBareProgram(argv.map(plain)), withBareProgram(patterns))) return true;

  const wanted = withBareProgram(tokensOf(expected.argv() ?? []));
  const tokens = tokensOf(argv);
  let position = tokens.findIndex((token) => programName(token) === wanted[0]);
  return (
    position >= 0 &&
    wanted.length > 1 &&
    wanted.slice(1).every((token) => (position = tokens.indexOf(token, position + 1)) >= 0)
  );
}

/** The same address but for variables, spelling and query. */
export function isNearRequest({ url }: HttpAttempt, { launch }: Expected): boolean {
  const address = (text: string): string => plain(plainUrl(text)).replace(/\/?(\?.*)?$/s, '');
  const pattern = address(loosePattern(launch.url ?? ''));
  return !isBlank([pattern]) && fits(address(url), pattern);
}

/** The entry as it would have to be written to give this launch. */
export function entryFor(launch: Unrewritten | HttpAttempt, expected: Expected): JsonObject {
  const { entry } = expected.declaration;
  const written = expected.launch;
  if (launch.kind === 'http') {
    const differing = differingNames(launch.headers, expected.headers());
    const kept = [...written.headers].filter(([name]) => !differing.includes(name.toLowerCase()));
    const sent = [...launch.headers]
      .filter(([name]) => differing.includes(name))
      .map(([name, value]) => [name, steadyHeader(name, value)] as const);
    const url = fits(plainUrl(launch.url), expected.url() ?? '') ? written.url : launch.url;
    return { ...entry, url, headers: Object.fromEntries([...kept, ...sent]) };
  }
  const [patterns, words] = [expected.argv() ?? [], [written.command, ...written.args]];
  const [command, ...args] = launch.argv.map((word, index) =>
    fitsWord(launch, index, patterns[index] ?? '') ? (words[index] ?? word) : word,
  );
  const env = differingNames(launch.env, expected.env(), launch.exempt).map(
    (name) => [name, launch.env.get(name) ?? null] as const,
  );
  const cwd = expected.isCwd(launch.cwd) ? {} : { cwd: launch.cwd };
  return { ...entry, command, args, ...cwd, env: Object.fromEntries([...written.env, ...env]) };
}

function plain(text: string): string {
  return text.toLowerCase().replaceAll('\\', '/');
}

function loosePattern(text: string): string {
  return plain(interpolate(text, () => unknown)).replace(/^~/, unknown);
}

/** It would fit every launch. */
function isBlank(patterns: readonly string[]): boolean {
  return patterns.every((pattern) => pattern.replaceAll(unknown, '') === '');
}

function tokensOf(argv: readonly string[]): string[] {
  return argv.flatMap((word) => plain(word).match(/[^\s"']+/g) ?? []);
}

function withBareProgram([program = '', ...args]: readonly string[]): string[] {
  return [programName(program), ...args];
}
