import { doubtfulValuesIn } from './harmless';
import { isPlainName } from './harmless/shapes';
import { mask } from './secrets';
import { findMarkedSecrets } from './secrets/find';
import { flagBefore } from './texts';

export type Conceal = <Value>(value: Value) => Value;

type Values = Readonly<Record<string, string | undefined>>;

/** What a server is started with. */
type Start =
  | { readonly command: string; readonly args: readonly string[]; readonly declared: Values }
  | { readonly url: string; readonly headers: Values };

// A shorter one could also stand in ordinary text.
const minLength = 6;

/** What a server was started with that may be a secret, longest first. */
export function doubtfulValuesOf(start: Start): string[] {
  return doubtfulValuesIn(
    'url' in start
      ? { url: start.url, headers: start.headers }
      : { command: start.command, args: start.args, env: start.declared },
  );
}

/**
 * Masks the secrets that a server was started with, wherever its tools repeat them. Nothing else that looks like a
 * secret is masked: the server could then change that text unseen.
 */
export function concealerFor(start: Start): Conceal {
  const named: (readonly [name: string | undefined, text: string | undefined])[] =
    'url' in start
      ? [[undefined, start.url], ...Object.entries(start.headers)]
      : [
          ...start.args.map((text, index) => [flagBefore(start.args, index), text] as const),
          ...Object.entries(start.declared),
        ];
  const marked = named
    .flatMap(([name, text = '']) => findMarkedSecrets(text, name).map((secret) => text.slice(secret.start, secret.end)))
    .filter(({ length }) => length >= minLength)
    .sort((first, second) => second.length - first.length);
  // A plain word among the arguments is as likely to be the name of a tool or of one of its options.
  const doubtful = doubtfulValuesOf(start).filter((value) => value.length >= minLength && !isPlainName(value));
  if (marked.length + doubtful.length === 0) return (value) => value;

  // Marked secrets go first, so that a pin in which only they are masked still matches its tool.
  const all = [...marked, ...doubtful];
  const masked = (key: string, part: unknown): unknown =>
    typeof part === 'string'
      ? (key === 'name' ? marked : all).reduce((text, secret) => text.replaceAll(secret, mask), part)
      : part;
  return (value) => JSON.parse(JSON.stringify(value, masked)) as typeof value;
}
