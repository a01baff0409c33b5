import { defaultProtection, type Protection } from '../approval/protection';
import type { DecisionRecord, RecordSettings } from '../approval/record';
import { messageOf, unlessFailing, UserError } from '../base/errors';
import { visible } from '../base/visible';
import { clientLabels, fileLists } from '../clients';
import type { EditorTraits } from '../clients/deny-list';
import { vscodeClient } from '../clients/vscode';
import type { ClientId, Declaration } from '../config/model';
import { Places } from '../config/places';
import { foldersOf } from '../config/workspace';
import type { Decisions } from '../decisions/decisions';
import { concealerFor } from '../launch/concealer';
import { shown } from '../launch/secrets';
import { propose, type Proposal } from '../protection/needs/proposal';
import { clearNotices, noticeRecorder, readNotices, withdrawNotices } from '../protection/notice-store';
import { oauthReason, whyCannotGuard } from '../protection/obstacles';
import { PinCheck } from '../protection/relay/pins';
import { usesOAuth } from '../protection/remote/oauth';
import { requireApproved, resolveStart, underProtection, type Ask } from '../protection/resolve';
import { whyNoSandbox } from '../protection/sandbox/support';
import type { LocalStart } from '../protection/server';
import { changed, type SettingsChange } from '../protection/settings';
import { trialStart } from '../protection/trial';
import { withheldOf } from '../protection/withheld';
import { isRewritable, routeOf } from '../scan/may-start';
import type { Scanner } from '../scan/scanner';
import type { Server } from '../scan/server';
import { reconcileServers } from './reconcile';

const limitNames = ['memoryMb', 'timeoutSeconds', 'allowProgress', 'maxCallsPerMinute'] as const;

export class CannotGuard extends UserError {
  constructor(
    name: string,
    readonly reason: string,
  ) {
    super(`Cannot guard "${visible(name)}": ${reason}.`);
  }
}

export interface TurnOnOptions {
  readonly ask?: Ask;
  /** What the user chose for clients that only an edit of the entry can send through the launcher. */
  readonly reach?: RecordSettings['reach'];
}

/** The clients that would start a confined server directly, and that have neither a gate nor a list file to stop them. */
export function unstoppableClients(declaration: Declaration, editor?: EditorTraits): ClientId[] {
  if (declaration.wrapped || routeOf(declaration) === 'entry') return [];
  return declaration.clients.filter((id) =>
    id === vscodeClient.id ? editor?.bypassesGate : !fileLists.some(({ client }) => client === id),
  );
}

/** Those in force, or else those from before protection was turned off. The sandbox is never left out unasked. */
export function settingsOf(record: DecisionRecord | undefined): Protection {
  return record?.protection ?? { ...(record?.earlierProtection ?? defaultProtection), mode: 'confine' };
}

/** What an approved server seems to need beyond `settings`. */
export function proposalFor({ declaration, verdict }: Server, places: Places, settings: Protection): Proposal {
  const nothing = { settings, leftOut: [] };
  if (settings.mode !== 'confine' || verdict.status !== 'approved' || whyCannotGuard(declaration) !== undefined)
    return nothing;
  const isForEveryProject = declaration.scope !== 'workspace' && declaration.project === undefined;
  // The trial start reports an entry that cannot be resolved.
  return unlessFailing<Proposal>(nothing, () => {
    const { machine } = places;
    const startIn = (where: Places): LocalStart | undefined => {
      const start = resolveStart(declaration, where, ({ syntax }) => `\${${syntax}}`);
      return 'url' in start ? undefined : start;
    };
    const start = startIn(places);
    const withNoProject = isForEveryProject ? startIn(new Places(machine, { folders: [] })) : undefined;
    return start
      ? propose(start, settings, { machine, folders: foldersOf(declaration, places), withNoProject })
      : nothing;
  });
}

/** Everything that a user does to one server's protection, from the panel or the command line. */
export class ProtectionToggle {
  constructor(
    private readonly server: Server,
    private readonly places: Places,
    private readonly decisions: Decisions,
    private readonly scanner: Scanner,
  ) {}

  /** The settings as they would be after `change`. Nothing is stored. */
  preview(change: SettingsChange, current = settingsOf(this.server.record)): Protection {
    const { machine, folders } = this.places;
    const mode = this.server.declaration.launch.transport === 'stdio' ? change.mode : 'limits';
    return changed(current, { ...change, mode }, machine, folders[0] ?? machine.home);
  }

  /**
   * Makes a trial start, and only then stores the protection and wraps the entry. Returns the file that it edited.
   * A server that is or was protected keeps its pins, so what it has changed since is withheld.
   */
  async turnOn(settings: Protection, { ask, reach }: TurnOnOptions = {}): Promise<string | undefined> {
    const { server, places } = this;
    const { declaration } = server;
    const obstacle = whyCannotGuard(declaration);
    if (obstacle !== undefined) throw new CannotGuard(declaration.name, obstacle);
    requireApproved(server);
    const noSandbox = settings.mode === 'confine' ? whyNoSandbox(places.machine) : undefined;
    if (noSandbox !== undefined)
      throw new UserError(`${noSandbox}\nLimits and tool pins work without it: use --limits-only.`);
    const before = server.record?.protection;
    if (settings.mode === 'confine' && before?.mode !== 'confine' && reach === undefined) requireStoppable(declaration);

    const start = resolveStart(declaration, places, ask);
    if ('url' in start && (await usesOAuth(start).catch(unreachable)))
      throw new CannotGuard(declaration.name, oauthReason);
    if (!before) clearNotices(places.machine, declaration.id);
    const onTrial = underProtection(server, places, settings, start);
    const notify = noticeRecorder(onTrial, () => undefined);
    const offered = await trialStart(onTrial, undefined, notify);
    const pinned = (before ?? server.record?.earlierProtection)?.pinned;
    if (pinned) new PinCheck(pinned, notify, concealerFor(start)).filter(offered);
    const protection = { ...settings, pinned: pinned ?? offered };
    return this.route(
      { protection, earlierProtection: undefined, reach: reach ?? server.record?.reach },
      `protection on: ${summaryOf(settings)}`,
    );
  }

  /** Wraps the entry as far as `reach` says, if it is not wrapped yet. Returns the file that it edited. */
  extend(reach = this.server.record?.reach): Promise<string | undefined> {
    return this.route(reach === this.server.record?.reach ? undefined : { reach }, `protection: ${reach ?? ''}`);
  }

  async turnOff(): Promise<void> {
    const earlierProtection = this.server.record?.protection;
    await this.route(
      earlierProtection && { protection: undefined, earlierProtection, reach: undefined },
      'protection off',
    );
    clearNotices(this.places.machine, this.server.declaration.id);
  }

  async change(change: SettingsChange): Promise<void> {
    await this.update((current) => this.preview(change, current));
  }

  /** `settings` with what is proposed for them, provided that this is still what `sentence` says. */
  accepted(sentence: string, settings: Protection): Protection {
    const proposal = proposalFor(this.server, this.places, settings);
    if (proposal.sentence === sentence) return proposal.settings;
    throw new UserError('Nothing was allowed: what the server needs has changed. Look at it again.');
  }

  async update(change: (current: Protection) => Protection): Promise<void> {
    const before = settingsOf(this.server.record);
    const after = change(before);
    await this.store((current) => current && change(current), `protection: ${summaryOf(after)}`);
    if (limitNames.some((name) => before[name] !== after[name]))
      withdrawNotices(this.places.machine, this.server.declaration.id, ({ kind }) => kind === 'limit');
  }

  /** Pins the withheld tool or instructions with this digest, and nothing that has come in their place. */
  async approveWithheld(digest: string): Promise<string> {
    const { declaration, record } = this.server;
    const pinned = record?.protection?.pinned;
    const withheld =
      pinned &&
      withheldOf(readNotices(this.places.machine, declaration.id), pinned).find((one) => one.digest === digest);
    if (!withheld)
      throw new UserError('Nothing was approved: that is not what the server offers now. Look at it again.');
    await this.store(
      (current) => current && { ...current, pinned: withheld.approve(current.pinned) },
      `approved: ${withheld.title}`,
    );
    return withheld.title;
  }

  /** The decision is stored first. If we are killed before the edit, the next `sync` or editor makes it. */
  private async route(settings: RecordSettings | undefined, detail: string): Promise<string | undefined> {
    const { server, decisions } = this;
    const { declaration, record } = server;
    const decide = (): unknown => settings && decisions.configure(server, () => settings, detail);
    const [difference] = await reconcileServers(this.scanner, this.places.workspace, [declaration.id], decide);
    if (difference?.fault === undefined) return difference?.file;
    const before = {
      protection: record?.protection,
      earlierProtection: record?.earlierProtection,
      reach: record?.reach,
    };
    if (settings && difference.code === 'unprotected')
      await decisions.configure(server, () => before, 'protection not turned on');
    throw new UserError(difference.fault);
  }

  private store(change: (current: Protection | undefined) => Protection | undefined, detail: string): Promise<void> {
    return this.decisions.configure(this.server, (record) => ({ protection: change(record.protection) }), detail);
  }
}

function requireStoppable(declaration: Declaration): void {
  const clients = unstoppableClients(declaration);
  if (clients.length === 0) return;
  const edit = isRewritable(declaration) ? [`--edit-config rewrites its entry in ${visible(declaration.file)}`] : [];
  const choices = [...edit, '--partial confines it everywhere else'];
  throw new UserError(
    `Nothing was changed: ${clientLabels(clients)} would still start it unconfined. Choose one:\n  ${choices.join('\n  ')}`,
  );
}

function unreachable(error: unknown): never {
  const cause = messageOf((error as Error).cause ?? error);
  throw new UserError(`The server could not be reached, so nothing was changed: ${shown(cause)}`);
}

function summaryOf(protection: Protection): string {
  const { mode, memoryMb, timeoutSeconds, maxCallsPerMinute, allowedHosts, readPaths, writePaths } = protection;
  return [
    mode,
    `${memoryMb} MB, ${timeoutSeconds} s, ${maxCallsPerMinute} calls`,
    ...(protection.offer ? ['offered'] : []),
    ...(protection.allowLocalhost ? ['localhost'] : []),
    ...allowedHosts,
    ...(protection.writeProject ? ['write the project'] : protection.readProject ? ['read the project'] : []),
    ...writePaths.map((path) => `write ${path}`),
    ...readPaths.map((path) => `read ${path}`),
  ].join(', ');
}
