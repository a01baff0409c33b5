import { mask } from '../audit/secrets';
import { findSecrets } from '../audit/secrets/find';
import { flagBefore } from '../audit/texts';
import type { ProtectedServer } from './server';

export type Conceal = <Value>(value: Value) => Value;

// A shorter one could also stand in ordinary text.
const minLength = 6;

/**
 * Masks the secrets that a server was started with, wherever it repeats them. Nothing else that looks like a secret is
 * masked: the server could then change that text unseen.
 */
export function concealerFor(start: ProtectedServer['start']): Conceal {
  const named: (readonly [name: string | undefined, text: string | undefined])[] =
    'url' in start
      ? [[undefined, start.url], ...Object.entries(start.headers)]
      : [
          ...start.args.map((text, index) => [flagBefore(start.args, index), text] as const),
          ...Object.entries(start.declared),
        ];
  const secrets = named
    .flatMap(([name, text = '']) => findSecrets(text, name).map((secret) => text.slice(secret.start, secret.end)))
    .filter(({ length }) => length >= minLength)
    .sort((first, second) => second.length - first.length);
  if (secrets.length === 0) return (value) => value;

  const masked = (_key: string, part: unknown): unknown =>
    typeof part === 'string' ? secrets.reduce((text, secret) => text.replaceAll(secret, mask), part) : part;
  return (value) => JSON.parse(JSON.stringify(value, masked)) as typeof value;
}
