import { digest } from '../base/digest';
import { canonicalJson, forEachLeaf, valueAt, type Json, type JsonObject, type JsonPath } from '../base/json';
import type { Launch } from '../config/model';
import { isCodeLoadingVariable } from '../launch/code-loading';
import { harmlessEntry } from '../launch/harmless';
import { mask, masked, redactEntry, redactText } from '../launch/secrets';
import { findSecrets } from '../launch/secrets/find';
import { significantEntry, type Fingerprinted } from './fingerprint';

type FieldKind = 'transport' | 'command' | 'argument' | 'url' | 'env' | 'header' | 'other';

/** A field as the store keeps it: enough to show what changed, and no secret. */
export interface StoredField {
  readonly kind: FieldKind;
  /** Such as `args[1]` or `env.PATH`. */
  readonly label: string;
  /** With all masked that is not known to be harmless. */
  readonly redacted: string;
  readonly digest: string;
}

/** One value of a declaration. Together, its fields cover all that the fingerprint does. */
export interface Field extends StoredField {
  /** As written. For the screen alone, once the user asks to see it. */
  readonly value: string;
  /** What a prompt shows at first: recognised secrets are masked, unless the field decides what runs. */
  readonly shown: string;
}

export function fieldsOf(declaration: Fingerprinted): Field[] {
  const { launch, inputs } = declaration;
  const { transport } = launch;
  const fields = [field('transport', 'transport', transport, transport, transport)];
  const add = (root: JsonObject, kindOf: (path: JsonPath) => FieldKind): void => {
    const copies = [harmlessEntry(root), redactEntry(root)];
    forEachLeaf(root, (leaf, path) => {
      if (path.length === 0) return;
      // A value under a key that was itself masked is not found again; it is masked whole.
      const [redacted = mask, shown = mask] = copies
        .map((copy) => valueAt(copy, path))
        .map((part) => (part === undefined ? mask : textOf(part)));
      fields.push(field(kindOf(path), labelOf(path), leaf, redacted, shown, path));
    });
  };
  add(significantEntry(declaration), (path) => kindAt(path, launch));
  if (inputs.length > 0) add({ inputs }, () => 'other');
  return fields;
}

export function storedField({ kind, label, redacted, digest }: Field): StoredField {
  return { kind, label, redacted, digest };
}

function field(
  kind: FieldKind,
  label: string,
  leaf: Json,
  redacted: string,
  withoutSecrets: string,
  path: JsonPath = [],
): Field {
  const [value, key] = [textOf(leaf), String(path.at(-1))];
  const decidesWhatRuns =
    kind === 'env'
      ? isCodeLoadingVariable(key)
      : kind === 'other'
        ? /^(cwd|command)$|helper$/i.test(key)
        : kind !== 'header';
  const shown = kind === 'url' ? shownUrl(value) : decidesWhatRuns ? value : withoutSecrets;
  return { kind, label, redacted, digest: digest(leaf).slice(0, 16), value, shown };
}

/** The host is never masked, since it is what the user decides on. */
function shownUrl(url: string): string {
  const [, lead = '', host = ''] = /^([^/]*\/\/(?:[^/?#\\]*@)?)([^/?#\\]*)/.exec(url) ?? [];
  // Where a variable or an odd spelling leaves the host open, nothing may be hidden.
  if (host === '') return url;
  const hostEnd = lead.length + host.length;
  const aroundHost = findSecrets(url).flatMap(({ start, end }) => [
    { start, end: Math.min(end, lead.length) },
    { start: Math.max(start, hostEnd), end },
  ]);
  return masked(
    url,
    aroundHost.filter(({ start, end }) => start < end),
  );
}

function textOf(value: Json): string {
  return typeof value === 'string' ? value : canonicalJson(value);
}

function labelOf(path: JsonPath): string {
  return path
    .map((step) => (typeof step === 'number' ? `[${step}]` : `.${redactText(step)}`))
    .join('')
    .slice(1);
}

function kindAt(path: JsonPath, { paths }: Launch): FieldKind {
  const isAt = (parent: JsonPath, depth: number): boolean =>
    path.length === parent.length + depth && parent.every((step, index) => step === path[index]);
  if (isAt(paths.command, 0)) return 'command';
  if (isAt(paths.args, 1) || (path.length === 2 && path[0] === 'args')) return 'argument';
  if (isAt(paths.url, 0)) return 'url';
  if (isAt(paths.env, 1)) return 'env';
  return isAt(paths.headers, 1) ? 'header' : 'other';
}
