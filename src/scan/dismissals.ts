import { isAbout, type Candidate } from '../approval/candidate';
import type { DecisionRecord, Dismissal } from '../approval/record';
import { isAtLeast, type Finding } from '../audit/finding';
import { redactText } from '../launch/secrets';

export interface ServerFinding extends Finding {
  /** Such as `env.PATH`, or `args.1#2` for a rule's second finding there. With the rule, it names the finding. */
  readonly place: string;
}

export interface SiftedFindings {
  /** Worst first, without those that the user dismissed. */
  readonly findings: readonly ServerFinding[];
  readonly dismissed: readonly (Finding & Pick<Dismissal, 'reason'>)[];
}

export function sift(
  server: Candidate & { readonly record?: DecisionRecord },
  audited: readonly Finding[],
): SiftedFindings {
  const all = withPlaces(audited);
  const dismissals = server.record?.dismissals.filter((dismissal) => isAbout(server, dismissal)) ?? [];
  const reasons = new Map(
    dismissals.toReversed().flatMap((one) => coveredBy(one, all, dismissals).map((finding) => [finding, one.reason])),
  );
  return {
    findings: all.filter((finding) => !reasons.has(finding)),
    dismissed: all.flatMap((finding) => {
      const reason = reasons.get(finding);
      return reason === undefined ? [] : { ...finding, reason };
    }),
  };
}

function withPlaces(findings: readonly Finding[]): ServerFinding[] {
  const counts = new Map<string, number>();
  return findings.map((finding) => {
    const path = finding.path.map((step) => redactText(String(step))).join('.');
    const count = (counts.get(`${finding.rule} ${path}`) ?? 0) + 1;
    counts.set(`${finding.rule} ${path}`, count);
    return { ...finding, place: count === 1 ? path : `${path}#${count}` };
  });
}

function coveredBy(dismissal: Dismissal, all: readonly ServerFinding[], others: readonly Dismissal[]): ServerFinding[] {
  const { rule, place, severity = 'critical', message } = dismissal;
  const ofRule = all.filter((finding) => finding.rule === rule);
  if (place !== undefined) return ofRule.filter((one) => one.place === place && isAtLeast(severity, one.severity));

  // 0.1.0 stored only the message, which has since been masked or reworded. It meant the finding that reads most like it.
  const exact = ofRule.filter((finding) => finding.message === message);
  if (exact.length > 0) return exact;
  const words = new Set(message.split(/[\s",]+/));
  const scores = ofRule.map((finding) => finding.message.split(/[\s",]+/).filter((word) => words.has(word)).length);
  const closest = ofRule.filter((_, index) => scores[index] === Math.max(...scores));
  // Where it could be any of several, and not all were dismissed, they all come back.
  return closest.length <= others.filter((other) => other.rule === rule).length ? closest : [];
}
