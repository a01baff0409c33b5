// The entries that Claude Code and VS Code share: { serverName }, { serverCommand } or { serverUrl }.
import { fieldsOf, type StoredField } from '../approval/fields';
import type { Store } from '../approval/store';
import type { JsonObject } from '../base/json';
import { transportNamed } from '../config/launch';
import type { Declaration } from '../config/model';

/** The command lines and URLs of every valid approval, in any folder. */
export class ApprovedLaunches {
  private keys: Set<string> | undefined;

  constructor(private readonly store: Store) {}

  has(declaration: Declaration): boolean {
    this.keys ??= new Set(
      this.store
        .records()
        .filter(({ deniedAt }) => deniedAt === undefined)
        .flatMap(({ approvals }) => approvals.map(({ fields }) => keyOf(fields))),
    );
    return this.keys.has(keyOf(fieldsOf(declaration)));
  }
}

function launchFields<Field extends StoredField>(fields: readonly Field[]): Field[] {
  return ['command', 'argument', 'url'].flatMap((kind) => fields.filter((field) => field.kind === kind));
}

function keyOf(fields: readonly StoredField[]): string {
  return launchFields(fields)
    .map(({ digest }) => digest)
    .join();
}

/** Whether any part of the command or URL is not known to be harmless. */
export function holdsSecret(declaration: Declaration): boolean {
  return launchFields(fieldsOf(declaration)).some(({ value, redacted }) => value !== redacted);
}

/** By command or URL as they are written, whatever the client then makes of them. */
export function launchMatcher({ launch }: Pick<Declaration, 'launch'>): JsonObject {
  return launch.transport === 'stdio'
    ? { serverCommand: [launch.command ?? '', ...launch.args] }
    : { serverUrl: launch.url };
}

/** Undefined unless it is certain to match this launch and no other, and can be copied without spreading a secret. */
function exactMatcher(declaration: Declaration): JsonObject | undefined {
  const { launch, fault, wrapperId, carrier } = declaration;
  const { command, args, url, transport } = launch;
  const isAmbiguous = (command === undefined) === (url === undefined) || !isPlainlySpelled(declaration);
  if (fault !== undefined || wrapperId !== undefined || carrier === 'plugin' || isAmbiguous) return undefined;
  // A repository can give a variable one value for its server and leave it another for the list.
  if ([command, url, ...args].some((text) => text?.includes('${'))) return undefined;
  if (url !== undefined && (transport === 'ws' || !isExactUrl(url))) return undefined;
  return holdsSecret(declaration) ? undefined : launchMatcher(declaration);
}

/** We read every client's spelling of a launch, and the client that applies the list reads only this one. */
function isPlainlySpelled({ entry, launch: { paths } }: Declaration): boolean {
  const isKnownType = entry.type === undefined || transportNamed(entry.type) !== undefined;
  return isKnownType && [paths.command, paths.args, paths.url].join() === 'command,args,url';
}

/** In a list, `*` is a wildcard, a bare host may stand for all of its paths, and other spellings may not match. */
function isExactUrl(text: string): boolean {
  if (!URL.canParse(text) || text.includes('*')) return false;
  const { origin, pathname, search } = new URL(text);
  return pathname !== '/' && origin + pathname + search === text;
}

/** Undefined where it would also stop an approved launch. */
export function denyingMatcher(declaration: Declaration, approved: ApprovedLaunches): JsonObject | undefined {
  const exact = exactMatcher(declaration);
  return exact && !approved.has(declaration) ? exact : undefined;
}
