import { digest } from '../base/digest';
import { canonicalJson, forEachLeaf, type Json, type JsonObject, type JsonPath } from '../base/json';
import type { Span } from '../config/document';
import type { Launch } from '../config/model';
import { isCodeLoadingVariable } from '../launch/code-loading';
import { doubtsAt } from '../launch/harmless/places';
import { mask, masked, redactText } from '../launch/secrets';
import { findSecrets } from '../launch/secrets/find';
import { textsIn, type Text } from '../launch/texts';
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
  return [
    ...fieldsBelow({ transport: launch.transport }, () => 'transport'),
    ...fieldsBelow(significantEntry(declaration), (path) => kindAt(path, launch)),
    ...fieldsBelow(inputs.length > 0 ? { inputs } : {}, () => 'other'),
  ];
}

export function storedField({ kind, label, redacted, digest }: Field): StoredField {
  return { kind, label, redacted, digest };
}

function fieldsBelow(root: JsonObject, kindOf: (path: JsonPath) => FieldKind): Field[] {
  const texts = new Map(textsIn(root).map((text) => [JSON.stringify(text.path) + (text.isKey ? ':' : ''), text]));
  const fields: Field[] = [];
  forEachLeaf(root, (leaf, path) => {
    if (path.length === 0) return;
    const [kind, value, text] = [kindOf(path), textOf(leaf), texts.get(JSON.stringify(path))];
    const isUnderSecret = path.some((step) => typeof step === 'string' && redactText(step) !== step);
    const hiding = (find: (text: Text) => readonly Span[]): string => {
      if (isUnderSecret) return mask;
      if (text && typeof leaf === 'string') return masked(leaf, find(text));
      return text && typeof leaf === 'number' && find(text).length > 0 ? mask : value;
    };
    const redacted = kind === 'transport' ? value : hiding((found) => doubtsAt(root, found));
    const isPlain = decidesWhatRuns(kind, String(path.at(-1)));
    const shown = kind === 'url' ? shownUrl(value) : isPlain ? value : hiding(({ key }) => findSecrets(value, key));
    fields.push({ kind, label: labelOf(path), redacted, digest: digest(leaf).slice(0, 16), value, shown });
  });
  return fields;
}

function decidesWhatRuns(kind: FieldKind, key: string): boolean {
  if (kind === 'env') return isCodeLoadingVariable(key);
  return kind === 'other' ? /^(cwd|command)$|helper$/i.test(key) : kind !== 'header';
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
