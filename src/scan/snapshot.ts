import { verdictOf } from '../approval/decide';
import { asDeparture } from '../approval/departure';
import { fingerprintOf } from '../approval/fingerprint';
import { noPins, pinsOf } from '../approval/pins';
import type { Store, Stored } from '../approval/store';
import { decideInWorktrees } from '../approval/worktrees';
import { auditFiles, auditServer } from '../audit/audit';
import type { Finding } from '../audit/finding';
import { uniqueBy } from '../base/collections';
import { messageOf } from '../base/errors';
import { UnreadableFile } from '../base/files';
import { clientsOf } from '../clients';
import { readLaunch } from '../config/launch';
import type { Declaration, Discovery, Problem } from '../config/model';
import type { Places } from '../config/places';
import type { Reader } from '../config/reader';
import { discover } from './discover';
import { sift, type SiftedFindings } from './dismissals';
import { lockedPackage, lockingOf } from './locking';
import type { Locking, ScanRequest, Server } from './server';

type ReadRecord = (id: string) => Stored;

export interface SnapshotEvents {
  onDidChange(listener: (snapshot: Snapshot | undefined) => void): { dispose(): void };
}

/** The configs as of one moment. Verdicts and findings are worked out when they are first asked for. */
export class Snapshot {
  readonly discovery: Discovery;
  /** Those of `discovery`, and those that no file declares. */
  readonly declarations: readonly Declaration[];
  private readonly known: { servers?: Server[]; findings?: Finding[]; byId?: Map<string, Declaration> } = {};
  private readonly audited: Discovery;

  constructor(
    readonly places: Places,
    private readonly store: Store,
    readonly request: ScanRequest,
  ) {
    this.discovery = discover(places, request);
    this.declarations = [...this.discovery.declarations, ...(request.unlisted ?? [])];
    this.audited = { ...this.discovery, declarations: this.declarations };
  }

  /** With the decisions as they were at the first call. */
  get servers(): readonly Server[] {
    return (this.known.servers ??= this.assessAll());
  }

  /** Those that belong to no one server. */
  get findings(): readonly Finding[] {
    return (this.known.findings ??= auditFiles(this.audited));
  }

  get problems(): readonly Problem[] {
    return this.problemsOf(this.servers);
  }

  /** What could not be read of the configs, and of these servers' pins and records. Each thing stands once. */
  problemsOf(servers: readonly Server[]): Problem[] {
    const all = [...this.discovery.problems, ...servers.flatMap(({ problem }) => problem ?? [])];
    return uniqueBy(all, ({ file, line, message }) => `${file}:${line} ${message}`);
  }

  /** The files and folders that the verdicts rest on, pins included. */
  consulted(): Pick<Reader, 'files' | 'listings'> {
    this.known.servers ??= this.assessAll();
    return this.places.reader;
  }

  /** Whether every file that was read is still the same. */
  isCurrent(): boolean {
    return this.places.reader.isCurrent();
  }

  /** With the decision as it is now. */
  server(id: string): Server | undefined {
    const declaration = (this.known.byId ??= new Map(this.declarations.map((one) => [one.id, one]))).get(id);
    return declaration && this.assess(declaration);
  }

  assess(
    declaration: Declaration,
    stored: Stored = this.store.read(declaration.id),
    read: ReadRecord = (id) => this.store.read(id),
  ): Server {
    const judged = this.judge(declaration, stored, read);
    let sifted: SiftedFindings | undefined;
    let known: { locking?: Locking } | undefined;
    const locking = (): Locking | undefined => (known ??= { locking: lockingOf(judged, this.places) }).locking;
    const audit = (): SiftedFindings =>
      (sifted ??= sift(
        judged,
        auditServer(declaration, this.audited, { locked: judged.record && lockedPackage(locking()) }),
      ));
    return {
      ...judged,
      get locking() {
        return locking();
      },
      get findings() {
        return audit().findings;
      },
      get dismissed() {
        return audit().dismissed;
      },
    };
  }

  private assessAll(): Server[] {
    const read = this.store.reader();
    return this.declarations.map((declaration) => this.assess(declaration, read(declaration.id), read));
  }

  private judge(declaration: Declaration, stored: Stored, read: ReadRecord): Omit<Server, keyof SiftedFindings> {
    const [{ request }, fingerprint] = [this, fingerprintOf(declaration)];
    const [client, other] = clientsOf(declaration);
    const respellings = other ? undefined : client?.respellings?.(declaration.entry);
    const equivalents =
      respellings?.map((entry) => fingerprintOf({ ...declaration, entry, launch: readLaunch(entry) })) ?? [];
    try {
      const pins = declaration.fault === undefined ? pinsOf(declaration, this.places) : noPins;
      const candidate = { declaration, fingerprint, equivalents, pins };
      const decided = decideInWorktrees(candidate, stored, read, this.store, this.places);
      const own = decided.verdict;
      const verdict = declaration.departsFrom ? asDeparture(own, this.assess(declaration.departsFrom).verdict) : own;
      const flaw = stored.fault ?? stored.refusal;
      const problem = stored.problem ?? (flaw === undefined ? undefined : this.storeProblem(declaration, flaw));
      return { ...decided, verdict, problem, request };
    } catch (error) {
      // Our own error holds the server too, and no other.
      const problem =
        error instanceof UnreadableFile
          ? { file: error.file, line: error.line, message: error.reason }
          : { file: declaration.file, line: declaration.line, message: `could not be checked: ${messageOf(error)}` };
      const verdict = verdictOf({ code: 'unreadable', problem });
      return { declaration, fingerprint, equivalents, pins: noPins, verdict, record: stored.record, problem, request };
    }
  }

  private storeProblem({ id, name }: Declaration, fault: string): Problem {
    return { file: this.store.fileOf(id), line: 1, message: `server "${name}": ${fault}` };
  }
}
