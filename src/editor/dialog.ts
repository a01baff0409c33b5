import * as vscode from 'vscode';
import { inert, visible } from '../base/visible';
import { precedentsFor } from '../decisions/reuse';
import { groupsOf, type Group } from '../presentation/groups';
import { reuseOffer, reviewOf, type Review } from '../presentation/review';
import { paragraphs, reviewText } from '../presentation/review-text';
import { needsDecision, versionKey, type Server } from '../scan/server';
import { newChatNote } from './agent-host/new-chat';
import { denyAndOfferStop } from './enforcement/deny';
import type { Latch } from './latch';
import type { Answer } from './prompter';

// Native dialogs do not scroll: macOS pushes their end off a small screen.
const maxLines = 24;
const charactersPerLine = 60;
const maxListed = 8;
const maxChangesNamed = 16;

const buttons = { review: 'Review', approve: 'Approve', deny: 'Deny', reuse: 'Reuse Decisions' };
type Choice = keyof typeof buttons;

export async function showApprovalDialog(latch: Latch, keys: ReadonlySet<string>, preface: string): Promise<Answer> {
  const pending = (): Server[] =>
    latch.refresh()?.servers.filter((server) => needsDecision(server) && keys.has(versionKey(server))) ?? [];
  // Pairing can bring in decisions that were made on the command line.
  if (!latch.isPaired && pending().length > 0 && !(await latch.ensurePaired())) return 'cancelled';
  const groups = groupsOf(pending());
  if (!groups[0]) return 'decided';
  return groups.length > 1 ? askAboutSeveral(latch, groups, preface) : askAboutOne(latch, groups[0], preface);
}

async function askAboutOne(latch: Latch, group: Group, preface: string): Promise<Answer> {
  const [{ declaration }] = group;
  const precedents = precedentsFor(group, latch.store);
  const review = reviewOf(group, { precedents, installedIn: latch.snapshot.value?.places });
  const title = `Allow the ${review.status} MCP server "${shortened(inert(declaration.name))}" to start?`;
  const detail = paragraphs(preface, reviewText(review), newChatNote(declaration));
  const choice = isShownWhole(detail)
    ? await showModal(title, detail, ['approve', 'deny'])
    : await showModal(title, paragraphs(preface, summaryOf(review)), ['deny']);

  if (choice === 'deny') await denyAndOfferStop(latch, group);
  else if (choice !== 'approve') return leave(choice, declaration.id);
  else {
    const [moved] = await latch.decide((decisions) => decisions.approve(group, { precedents }));
    if (!moved) return 'decided';
    const current = latch.snapshot.value?.servers.find(({ declaration }) => declaration.id === moved.declaration.id);
    const notice = `${group.length > 1 ? 'One copy was not' : 'Nothing was'} approved: the server changed while the dialog was open.`;
    if (current && needsDecision(current)) return askAboutNewVersion(latch, current, notice);
    void vscode.window.showWarningMessage(notice);
  }
  return 'decided';
}

/** A launch that was waiting is of the old version, and has been refused. */
async function askAboutNewVersion(latch: Latch, server: Server, notice: string): Promise<Answer> {
  const answer = await askAboutOne(latch, [server], `${notice} This is the new version.`);
  const now = latch.snapshot.value?.servers.find((other) => versionKey(other) === versionKey(server));
  if (now?.verdict.status === 'approved')
    void vscode.window.showInformationMessage(
      `"${inert(server.declaration.name)}" is approved. Start it again to use it.`,
    );
  return answer;
}

async function askAboutSeveral(latch: Latch, groups: readonly Group[], preface: string): Promise<Answer> {
  const servers = groups.flat();
  const precedents = precedentsFor(servers, latch.store);
  const offer = reuseOffer(groups, precedents);
  const lines = groups.slice(0, maxListed).map(([server]) => listItem(server, groups));
  if (groups.length > maxListed) lines.push(`and ${groups.length - maxListed} more`);
  const detail = paragraphs(
    lines,
    preface,
    offer?.text ?? 'An MCP server can run code on this machine with your rights.',
    servers.map(({ declaration }) => newChatNote(declaration)).find(Boolean),
  );
  const choice = await showModal(`${groups.length} MCP servers need your review`, detail, offer ? ['reuse'] : []);
  if (choice !== 'reuse') return leave(choice);
  const moved = await latch.decide((decisions) => decisions.reuse(servers, precedents));
  return moved.length === 0 && precedents.size === servers.length ? 'decided' : leave('review');
}

/** In a workspace of several folders, the path begins with the folder's name. */
function listItem({ declaration: { name, file }, verdict }: Server, groups: readonly Group[]): string {
  const isAmbiguous = file !== '' && groups.filter(([other]) => other.declaration.name === name).length > 1;
  const where = isAmbiguous ? ` in ${visible(vscode.workspace.asRelativePath(file))}` : '';
  return `• ${shortened(visible(name))} (${verdict.status})${where}`;
}

async function leave(choice: Choice | undefined, id?: string): Promise<Answer> {
  if (choice !== 'review') return 'cancelled';
  await vscode.commands.executeCommand('mcpLatch.review', id);
  return 'reviewing';
}

/** Review comes first, since that is the button which Enter presses. */
async function showModal(title: string, detail: string, others: readonly Choice[]): Promise<Choice | undefined> {
  const items = ['review' as const, ...others].map((choice) => ({ choice, title: buttons[choice] }));
  return (await vscode.window.showWarningMessage(title, { modal: true, detail }, ...items))?.choice;
}

function isShownWhole(text: string): boolean {
  const lines = text
    .split('\n')
    .reduce((sum, line) => sum + Math.max(1, Math.ceil(line.length / charactersPerLine)), 0);
  // Windows does not wrap a long word, but puts "..." in its middle. A remote window may be on Windows too.
  const mayBeWindows =
    vscode.env.uiKind === vscode.UIKind.Desktop &&
    (process.platform === 'win32' || vscode.env.remoteName !== undefined);
  return lines <= maxLines && !(mayBeWindows && text.split(/\s/).some((word) => word.length > charactersPerLine));
}

function summaryOf({ command, fields, changes }: Review): string {
  const named = changes.slice(0, maxChangesNamed).map(({ label }) => shortened(label));
  const more = changes.length > named.length ? ` and ${changes.length - named.length} more` : '';
  return paragraphs(
    changes.length > 0 ? `Changed: ${named.join(', ')}${more}` : '',
    `It begins: ${shortened(command?.join(' ') ?? fields[0]?.value ?? '')}`,
    'It is too long to show here in full. Review it to see all of it and approve.',
  );
}

function shortened(text: string): string {
  return text.length > charactersPerLine ? `${text.slice(0, charactersPerLine)}…` : text;
}
