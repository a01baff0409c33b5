import { messageOf } from '../base/errors';
import { UnreadableFile } from '../base/files';
import type { Machine } from '../base/machine';
import { clientsOf } from '../discovery/clients';
import { discover, type DiscoveryOptions } from '../discovery/discover';
import { readLaunch } from '../discovery/launch';
import type { Declaration, Discovery, Problem, Workspace } from '../discovery/model';
import { Places } from '../discovery/places';
import { Reader, type FileCache } from '../discovery/reader';
import { decideWithRecord, verdictOf, type Verdict } from './decide';
import { asDeparture } from './departure';
import { fingerprintOf } from './fingerprint';
import { noPins, pinsOf } from './pins';
import type { DecisionRecord } from './record';
import type { Store, Stored } from './store';

export interface SurveyRequest extends DiscoveryOptions {
  readonly workspace: Workspace;
  /** Servers that no file declares, such as a launch that the gate saw. */
  readonly unlisted?: readonly Declaration[];
}

/** A server with its verdict. */
export interface Assessment extends Candidate {
  readonly verdict: Verdict;
  readonly record?: DecisionRecord;
  /** An unreadable pin or record, which discovery's own problems do not cover. */
  readonly problem?: Problem;
  /** How to look again. */
  readonly request: SurveyRequest;
}

/** Looks at the files. Keep one for as long as the process lives: it parses only what has changed. */
export class Surveyor {
  private readonly cache: FileCache = new Map();

  constructor(
    readonly machine: Machine,
    readonly store: Store,
  ) {}

  survey(request: SurveyRequest): Survey {
    return new Survey(new Places(this.machine, request.workspace, new Reader(this.cache)), this.store, request);
  }
}

/** One look at the configs. The store is read anew for each verdict. */
export class Survey {
  readonly discovery: Discovery;
  readonly declarations: readonly Declaration[];

  constructor(
    readonly places: Places,
    private readonly store: Store,
    readonly request: SurveyRequest,
  ) {
    this.discovery = discover(places, request);
    this.declarations = [...this.discovery.declarations, ...(request.unlisted ?? [])];
  }

  /** Whether every file that this survey has read is still the same. */
  isCurrent(): boolean {
    return this.places.reader.isCurrent();
  }

  assess(declaration: Declaration): Assessment {
    return this.judge(declaration, this.store.read(declaration.id));
  }

  assessAll(): Assessment[] {
    const read = this.store.reader();
    return this.declarations.map((declaration) => this.judge(declaration, read(declaration.id)));
  }

  private judge(declaration: Declaration, stored: Stored): Assessment {
    const [{ request }, fingerprint] = [this, fingerprintOf(declaration)];
    const [client, other] = clientsOf(declaration);
    const respellings = other ? undefined : client?.respellings?.(declaration.entry);
    const equivalents =
      respellings?.map((entry) => fingerprintOf({ ...declaration, entry, launch: readLaunch(entry) })) ?? [];
    try {
      const pins = declaration.fault === undefined ? pinsOf(declaration, this.places) : noPins;
      const candidate = { declaration, fingerprint, equivalents, pins };
      const { verdict: own, record } = decideWithRecord(candidate, stored);
      const verdict = declaration.departsFrom ? asDeparture(own, this.assess(declaration.departsFrom).verdict) : own;
      const flaw = stored.fault ?? stored.refusal;
      const problem = stored.problem ?? (flaw === undefined ? undefined : this.storeProblem(declaration, flaw));
      return { ...candidate, verdict, record, problem, request };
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

/** What could not be read, each thing once. */
export function problemsOf(survey: Survey, servers: readonly Assessment[]): Problem[] {
  const all = [...survey.discovery.problems, ...servers.flatMap(({ problem }) => problem ?? [])];
  return [...new Map(all.map((problem) => [`${problem.file}:${problem.line} ${problem.message}`, problem])).values()];
}

export function isPending({ verdict }: Assessment): boolean {
  return verdict.status === 'new' || verdict.status === 'changed';
}

/** Whether to interrupt the user about it. An entry that no client reads is listed, but brings no prompt. */
export function needsDecision(server: Assessment): boolean {
  return isPending(server) && server.declaration.clients.length > 0 && server.declaration.elsewhere === undefined;
}

/** Names one server in one state: exactly what a prompt showed. */
export function versionKey({ declaration, fingerprint, pins }: Assessment): string {
  return `${declaration.id} ${fingerprint} ${pins.digest ?? ''}`;
}
