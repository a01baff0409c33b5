import { isAbout } from '../approval/candidate';
import type { Dismissal } from '../approval/record';
import { problemsOf, type Assessment, type Survey, type Surveyor } from '../approval/survey';
import { audit, auditServer } from '../audit/audit';
import type { Finding } from '../audit/finding';
import { mask } from '../audit/secrets';
import type { Discovery, Problem } from '../discovery/model';

export interface Server extends Assessment {
  /** Worst first, without those that the user dismissed. */
  readonly findings: readonly Finding[];
  readonly dismissed: readonly (Finding & Pick<Dismissal, 'reason'>)[];
}

/** Everything that views and reports show, as of one moment. */
export interface Snapshot {
  readonly survey: Survey;
  readonly servers: readonly Server[];
  /** Those that belong to no one server. */
  readonly findings: readonly Finding[];
  readonly problems: readonly Problem[];
}

export interface SnapshotEvents {
  onDidChange(listener: (snapshot: Snapshot | undefined) => void): { dispose(): void };
}

export function takeSnapshot(survey: Survey): Snapshot {
  const { byServer, general } = audit(withUnlisted(survey));
  const servers = survey.assessAll().map((server) => withFindings(server, byServer.get(server.declaration.id) ?? []));
  return { survey, servers, findings: general, problems: problemsOf(survey, servers) };
}

/** The server as it is now; undefined if its entry is gone. */
export function lookAgain({ request, declaration: { id } }: Assessment, surveyor: Surveyor): Server | undefined {
  const survey = surveyor.survey(request);
  const declaration = survey.declarations.find((candidate) => candidate.id === id);
  return declaration && withFindings(survey.assess(declaration), auditServer(declaration, withUnlisted(survey)));
}

function withUnlisted({ discovery, declarations }: Survey): Discovery {
  return { ...discovery, declarations };
}

function withFindings(server: Assessment, all: readonly Finding[]): Server {
  const dismissals = server.record?.dismissals.filter((dismissal) => isAbout(server, dismissal)) ?? [];
  const findings: Finding[] = [];
  const dismissed: Server['dismissed'][number][] = [];
  for (const finding of all) {
    const dismissal = dismissals.find((candidate) => isOf(candidate, finding, all));
    if (dismissal) dismissed.push({ ...finding, reason: dismissal.reason });
    else findings.push(finding);
  }
  return { ...server, findings, dismissed };
}

/** A release may mask more of a message than the one that stored it. Then the part that both show must agree. */
function isOf({ rule, message }: Dismissal, finding: Finding, all: readonly Finding[]): boolean {
  if (rule !== finding.rule) return false;
  if (all.some((other) => other.rule === rule && other.message === message)) return message === finding.message;
  const shown = Math.min(...[message, finding.message].map((text) => text.indexOf(mask)).filter((at) => at >= 0));
  return message.slice(0, shown) === finding.message.slice(0, shown);
}
