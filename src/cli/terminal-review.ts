import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { isatty } from 'node:tty';
import type { Decisions } from '../decisions/decisions';
import { precedentsFor, type Precedents } from '../decisions/reuse';
import { groupsOf, type Group } from '../presentation/groups';
import { reuseOffer, reviewOf, type Review } from '../presentation/review';
import { reviewText } from '../presentation/review-text';
import { isPending, type Server } from '../scan/server';
import type { Context } from './context';
import { nameOf, printError } from './output';

class Quit extends Error {}

export function hasTerminal(): boolean {
  return isatty(0) && isatty(2);
}

/** Shows each server in full on stderr and asks. Returns how many are left undecided. */
export async function reviewOnTerminal(servers: readonly Server[], context: Context): Promise<number> {
  const review = new TerminalReview(context, await context.decisions(), precedentsFor(servers, context.store));
  try {
    await review.offerReuse(groupsOf(servers));
    const rest = groupsOf(servers.filter(({ declaration }) => !review.decided.has(declaration.id)));
    for (const [index, group] of rest.entries()) await review.decideOn(group, `[${index + 1}/${rest.length}]`);
  } catch (error) {
    if (!(error instanceof Quit)) throw error;
    printError('');
  }
  return servers.length - review.decided.size;
}

class TerminalReview {
  readonly decided = new Set<string>();

  constructor(
    private readonly context: Context,
    private readonly decisions: Decisions,
    private readonly precedents: Precedents,
  ) {}

  async offerReuse(groups: readonly Group[]): Promise<void> {
    const offer = reuseOffer(groups, this.precedents);
    if (!offer) return;
    for (const group of offer.known) this.show(group, 'Decided elsewhere:');
    printError(offer.text);
    if (!(await askYesOrNo('Make the same decisions for this folder?'))) return;
    const servers = groups.flat().filter(({ declaration }) => this.precedents.has(declaration.id));
    this.noteDecided(servers, await this.decisions.reuse(servers, this.precedents));
  }

  async decideOn(group: Group, heading: string, reveal = false): Promise<void> {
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
    } else if (keepEarlier || /^a(pprove)?$/.test(answer)) {
      const moved = await this.decisions.approve(group, { keepEarlier, precedents: this.precedents });
      this.noteDecided(group, moved);
      if (moved.length > 0) printError('Not approved: it changed while you were reading.');
      const current = moved.flatMap((server) => this.context.scanner.lookAgain(server) ?? []).filter(isPending);
      for (const changed of groupsOf(current)) await this.decideOn(changed, heading);
    }
  }

  private noteDecided(servers: readonly Server[], moved: readonly Server[]): void {
    for (const server of servers) if (!moved.includes(server)) this.decided.add(server.declaration.id);
  }

  private show(group: Group, heading: string, reveal = false): Review {
    const review = reviewOf(group, { precedents: this.precedents, reveal });
    const body = reviewText(review).replace(/^(?=.)/gm, '  ');
    printError(`\n${heading} ${nameOf(group[0].declaration)} (${review.status})\n\n${body}\n`);
    return review;
  }
}

/** Quitting is a no. */
export function confirm(question: string): Promise<boolean> {
  return askYesOrNo(question).catch(() => false);
}

async function askYesOrNo(question: string): Promise<boolean> {
  return /^y(es)?$/.test(await ask(`${question} [y]es [n]o`));
}

/** Ctrl+C and Ctrl+D quit. */
async function ask(question: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr, prompt: '' });
  const closed = new Promise<never>((_resolve, reject) => terminal.once('close', () => reject(new Quit())));
  try {
    // Keys typed before the command was on screen are not an answer to it.
    await Promise.race([sleep(50), closed]);
    terminal.write(null, { ctrl: true, name: 'u' });
    const answer = await Promise.race([
      new Promise<string>((resolve) => terminal.question(`${question} > `, resolve)),
      closed,
    ]);
    return answer.trim().toLowerCase();
  } finally {
    terminal.close();
  }
}
