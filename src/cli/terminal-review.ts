import { counted } from '../base/visible';
import { Places } from '../config/places';
import type { Decisions } from '../decisions/decisions';
import { precedentsFor, type Precedents } from '../decisions/reuse';
import { groupsOf, mayBeApprovedTogether, type Group } from '../presentation/groups';
import { reuseOffer, reviewOf, type Review } from '../presentation/review';
import { reviewText, rotationLine } from '../presentation/review-text';
import { rotatedSecrets } from '../presentation/rotation';
import { isPending, type Server } from '../scan/server';
import type { Context } from './context';
import { nameOf, printError } from './output';
import { ask, askKey, askYesOrNo, Quit, unlessQuit } from './questions';
import { stopDenied } from './stop-denied';

/** Nobody reads a longer list before one answer. */
const maxTogether = 50;

/** Shows each server in full on stderr and asks. Returns how many are left undecided. */
export async function reviewOnTerminal(servers: readonly Server[], context: Context): Promise<number> {
  const review = new TerminalReview(servers, context, await context.decisions());
  await unlessQuit(undefined, async () => {
    await review.offerReuse();
    await review.offerTogether();
    await review.oneAtATime();
  });
  return review.undecided.length;
}

/** Each step throws `Quit` if the user does. */
export class TerminalReview {
  private readonly decided = new Set<string>();
  /** Those that changed during a question, and were asked about as they are now. */
  private readonly outdated = new Set<string>();
  private readonly precedents: Precedents;
  private readonly places: Places;

  constructor(
    private readonly servers: readonly Server[],
    private readonly context: Context,
    private readonly decisions: Decisions,
  ) {
    this.precedents = precedentsFor(servers, context.store);
    this.places = new Places(context.machine, { folders: [] });
  }

  get undecided(): Server[] {
    return this.servers.filter(({ declaration }) => !this.decided.has(declaration.id));
  }

  /** The undecided ones that one answer may approve. */
  get unremarkable(): Group[] {
    const groups = groupsOf(this.undecided);
    return groups.filter((group) => mayBeApprovedTogether(group, this.precedents)).slice(0, maxTogether);
  }

  async offerReuse(): Promise<void> {
    const offer = reuseOffer(groupsOf(this.undecided), this.precedents);
    if (!offer) return;
    for (const group of offer.known) this.show(group, 'Decided elsewhere:');
    printError(offer.text);
    if (!(await askYesOrNo('Make the same decisions for this folder?'))) return;
    const servers = this.undecided.filter(({ declaration }) => this.precedents.has(declaration.id));
    this.noteDecided(servers, await this.decisions.reuse(servers, this.precedents));
    for (const server of servers)
      if (this.precedents.get(server.declaration.id)?.decision === 'denied')
        await stopDenied(server, this.decisions, this.context);
  }

  async offerTogether(): Promise<void> {
    const groups = this.unremarkable;
    if (groups.length < 2) return;
    this.showTogether(groups);
    const answer = await ask(`[a]pprove these ${groups.length}  [q]uit  Enter asks about each`);
    if (/^q(uit)?$/.test(answer)) throw new Quit();
    if (/^a(pprove)?$/.test(answer)) await this.approve(groups.flat());
  }

  showTogether(groups: readonly Group[]): void {
    printError(`\n${counted(groups.length, 'new server')} with no serious finding:`);
    for (const group of groups) this.show(group, '•');
  }

  async oneAtATime(): Promise<void> {
    const groups = groupsOf(this.undecided.filter(({ declaration }) => !this.outdated.has(declaration.id)));
    for (const [index, group] of groups.entries())
      if (!(await this.offerRotation(group))) await this.decideOn(group, `[${index + 1}/${groups.length}]`);
  }

  async approve(servers: readonly Server[], keepEarlier = false): Promise<void> {
    const moved = await this.decisions.approve(servers, { keepEarlier, precedents: this.precedents });
    this.noteDecided(servers, moved);
    if (moved.length > 0) printError('Not approved: it changed while you were reading.');
    const current = moved.flatMap((server) => this.context.scanner.lookAgain(server) ?? []).filter(isPending);
    for (const changed of groupsOf(current)) await this.decideOn(changed, 'Now:');
    for (const { declaration } of moved) this.outdated.add(declaration.id);
  }

  /** Returns whether the user has answered. */
  private async offerRotation(group: Group): Promise<boolean> {
    const secrets = rotatedSecrets(group[0]);
    if (!secrets) return false;
    const key = await askKey(`${rotationLine(reviewOf(group), secrets)} [a]pprove, or any other key for more`);
    if (key === 'a') await this.approve(group);
    return key === 'a';
  }

  private async decideOn(group: Group, heading: string, reveal = false): Promise<void> {
    const { keepBoth } = this.show(group, heading, reveal).can;
    const answer = await ask(
      `[a]pprove  ${keepBoth ? '[k]eep both versions approved  ' : ''}[d]eny  [r]eveal secrets  [q]uit  Enter skips`,
    );
    const keepEarlier = keepBoth && /^k(eep)?$/.test(answer);
    if (/^q(uit)?$/.test(answer)) throw new Quit();
    if (/^r(eveal)?$/.test(answer)) await this.decideOn(group, heading, true);
    else if (/^d(eny)?$/.test(answer)) {
      for (const server of group) await this.decisions.deny(server);
      this.noteDecided(group, []);
      for (const server of group) await stopDenied(server, this.decisions, this.context);
    } else if (keepEarlier || /^a(pprove)?$/.test(answer)) await this.approve(group, keepEarlier);
  }

  private noteDecided(servers: readonly Server[], moved: readonly Server[]): void {
    for (const server of servers) if (!moved.includes(server)) this.decided.add(server.declaration.id);
  }

  private show(group: Group, heading: string, reveal = false): Review {
    const review = reviewOf(group, { precedents: this.precedents, reveal, installedIn: this.places });
    const body = reviewText(review).replace(/^(?=.)/gm, '  ');
    printError(`\n${heading} ${nameOf(group[0].declaration)} (${review.status})\n\n${body}\n`);
    return review;
  }
}
