import { hash } from 'node:crypto';
import { existsSync, renameSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as z from 'zod/mini';
import { digest } from '../base/digest';
import { UserError } from '../base/errors';
import { listFolder, megabyte, readText } from '../base/files';
import { isArray, jsonOrNothing, valueAt, type Json, type JsonPath } from '../base/json';
import { hasEnded } from '../base/leftovers';
import { withLock } from '../base/lock';
import { storePath, type Machine } from '../base/machine';
import { writePrivateFile } from '../base/private-file';
import { stored } from '../base/schema';
import type { EditorTraits } from '../clients/deny-list';
import type { Workspace } from '../config/model';
import type { UndoStep } from './config';
import type { Wrapping } from './gaps';

const formatVersion = 1;

/** A workspace whose servers the lists answer for. */
export interface Viewpoint {
  readonly workspace: Workspace;
  readonly editor?: EditorTraits;
}

/** A server, by as much as a message needs. A secret in its name is masked. */
interface Party {
  readonly id: string;
  readonly name: string;
  readonly file: string;
}

export interface ListCause extends Party {
  /** The key of the workspace in which it was seen. */
  readonly seenIn: string;
  /** Its `versionKey`; absent for an approved server, and for a name recovered from an unreadable file. */
  readonly version?: string;
}

/** An entry on a list. Where its server's name is a secret, the ledger keeps only the `digest` of its `value`. */
export interface Listed {
  readonly value?: Json;
  readonly digest?: string;
}

export function keyOf(listed: Listed): string {
  return listed.digest ?? digest(listed.value);
}

export interface LedgerEntry extends Listed {
  /** False if the user had listed it before we would have. */
  readonly isOurs: boolean;
  readonly causes: readonly ListCause[];
}

export interface LedgerList {
  readonly id: string;
  readonly file: string;
  readonly path: JsonPath;
  readonly entries: readonly LedgerEntry[];
  /** What we added to make room for entries, which goes when the last one does. */
  readonly scaffold: readonly UndoStep[];
  readonly created: readonly string[];
  /** Why the last write failed. */
  readonly fault?: string;
}

/** An entry by name that also stops an approved server. */
export interface Collision {
  readonly list: string;
  readonly blocked: ListCause;
  readonly approved: Party;
}

/** A digest covers the whole, so only the outline is checked. */
const list = <Item>(): z.ZodMiniType<Item[]> => z._default(z.array(z.custom<Item>()), () => []);
const byKey = <Value>(): z.ZodMiniType<Record<string, Value>> =>
  z._default(z.record(z.string(), z.custom<Value>()), () => ({}));

const ledgerSchema = stored({
  /** Whether the lists are being kept: set by any sync, cleared by an undo. */
  isOn: z._default(z.boolean(), false),
  /** Whether the user has been told, in an editor, which files that takes. */
  isReviewed: z._default(z.boolean(), false),
  lists: list<LedgerList>(),
  /** The workspaces that cause an entry, by key. Each is looked at again on every sync. */
  coverage: byKey<Viewpoint>(),
  /** The versions that the user chose to leave off the lists. */
  lifted: list<string>(),
  /** The clients that `exec` has started with approved servers of these names, which stay off that list meanwhile. */
  runs: list<{ readonly pid: number; readonly list: string; readonly names: readonly string[] }>(),
  collisions: list<Collision>(),
  /** The collisions that an editor has told the user about. */
  announced: list<string>(),
  /** The edits for each protected server, by its id. */
  wrappings: byKey<readonly Wrapping[]>(),
  /** The variables under which a protected server's config was found, which a client does not pass on to the launcher. */
  moved: byKey<Workspace['moved']>(),
  /** The shell start-up files that we added to, and what each took. */
  shellFiles: byKey<{ readonly created: readonly string[] }>(),
  /** Where editors have the extension installed. */
  extensionFolders: list<string>(),
});

/** The one record of what we have written outside the store. All windows and commands share it. It holds no secret. */
export type Ledger = z.infer<typeof ledgerSchema>;

export function liveRuns({ runs }: Ledger): Ledger['runs'] {
  return runs.filter(({ pid }) => !hasEnded(pid));
}

function ledgerFile(machine: Machine): string {
  return storePath(machine, 'enforcement.json');
}

/** A damaged ledger reads as one that lists nothing. What it did list is then found by the marks beside each list. */
export function readLedger(machine: Machine): Ledger & { readonly isDamaged?: true } {
  const text = readText(ledgerFile(machine), 256 * megabyte);
  const file = jsonOrNothing(text ?? '');
  if (Number(valueAt(file, ['version'])) > formatVersion)
    throw new UserError(`${ledgerFile(machine)} was written by a newer MCP Latch. Upgrade this one.`);
  const content = valueAt(file, ['ledger']);
  const whole = valueAt(file, ['digest']) === digestOf(content) ? ledgerSchema.safeParse(content).data : undefined;
  const damage = text === undefined ? {} : { isOn: true, isDamaged: true as const };
  const ledger = whole ?? { ...ledgerSchema.parse({}), ...damage };
  return { ...ledger, wrappings: { ...earlierWrappings(machine), ...ledger.wrappings } };
}

/** 0.1.0 kept a file for each server. A damaged one counts as none: the entry can be unwrapped without it. */
function earlierWrappings(machine: Machine): Ledger['wrappings'] {
  const folder = storePath(machine, 'wrapped');
  const entries = listFolder(folder).flatMap((name) => {
    const edits = jsonOrNothing(readText(join(folder, name), megabyte) ?? '');
    return isArray(edits) ? [[basename(name, '.json'), edits as unknown as Wrapping[]] as const] : [];
  });
  return Object.fromEntries(entries);
}

function digestOf(ledger: unknown): string {
  return hash('sha256', JSON.stringify([ledger]));
}

/** Runs `work` while no other process changes the ledger or the lists, and stores what it made of the ledger. */
export async function withLedger<T>(
  machine: Machine,
  work: (ledger: Ledger, save: () => void) => T | Promise<T>,
): Promise<T> {
  return withLock(storePath(machine, 'locks', 'enforcement'), async () => {
    const file = ledgerFile(machine);
    const { isDamaged, ...ledger } = readLedger(machine);
    if (isDamaged) renameSync(file, `${file}.damaged`);
    const serialized = (): string => JSON.stringify({ version: formatVersion, digest: digestOf(ledger), ledger });
    const earlier = storePath(machine, 'wrapped');
    let saved = isDamaged || existsSync(earlier) ? '' : serialized();
    const save = (): void => {
      const text = serialized();
      if (text !== saved) writePrivateFile(file, (saved = text));
      rmSync(earlier, { recursive: true, force: true });
    };
    try {
      return await work(ledger, save);
    } finally {
      save();
    }
  });
}
