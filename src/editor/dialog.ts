import * as vscode from 'vscode';
import { diffFields } from '../approval/diff';
import { fieldsOf, shownUrl } from '../approval/fields';
import { promptParagraphs } from '../approval/prompt';
import { precedentsFor, type Precedent } from '../approval/reuse';
import { needsDecision, versionKey, type Assessment } from '../approval/survey';
import { counted, inert, visible, visibleCommand } from '../base/visible';
import type { Server } from '../snapshot/snapshot';
import { newChatNote } from './agent-host/new-chat';
import type { Latch } from './latch';
import { findingsOf, groupsOf, type Group } from './panel/groups';
import type { Answer } from './prompter';

// Native dialogs do not scroll: macOS pushes their end off a small screen.
const maxLines = 24;
const charactersPerLine = 60;
const maxListed = 8;
const maxChangesNamed = 16;

// The first button is the one that Enter presses.
const review = 'Review';
const reuse = 'Reuse Decisions';

export async function showApprovalDialog(latch: Latch, keys: ReadonlySet<string>, preface: string): Promise<Answer> {
  const pending = (): Server[] =>
    latch.refresh()?.servers.filter((server) => needsDecision(server) && keys.has(versionKey(server))) ?? [];
  // Pairing can bring in decisions that were made on the command line.
  if (!latch.isPaired && pending().length > 0 && !(await latch.ensurePaired())) return 'cancelled';
  const servers = pending();
  const groups = groupsAmong(latch, servers);
  const [first, second] = groups;
  if (!first) return 'decided';
  const precedents = precedentsFor(servers, latch.store);
  return second
    ? askAboutSeveral(latch, groups, precedents, preface)
    : askAboutOne(latch, first, precedents.get(first[0].declaration.id), preface);
}

/** The same entry in several clients' files is one question. */
export function groupsAmong(latch: Latch, servers: readonly Assessment[]): Group[] {
  const keys = new Set(servers.map(versionKey));
  return (latch.snapshot.value ? groupsOf(latch.snapshot.value) : []).flatMap((group): Group[] => {
    const [first, ...others] = group.filter((server) => keys.has(versionKey(server)));
    return first ? [[first, ...others]] : [];
  });
}

async function askAboutOne(latch: Latch, group: Group, precedent?: Precedent, preface?: string): Promise<Answer> {
  const [server, ...copies] = group;
  const also = copies.map(
    ({ declaration }) => `Your decision also covers the same entry in ${visible(declaration.file)}.`,
  );
  const title = `Allow the ${server.verdict.status} MCP server "${shortened(inert(server.declaration.name))}" to start?`;
  const history = precedent && `You ${precedent.decision} the same entry in ${visible(precedent.file)}.`;
  const detail = [
    preface,
    ...promptParagraphs(server, { findings: findingsOf(group, ({ findings }) => findings) }),
    also.join('\n'),
    history,
    newChatNote(server.declaration),
  ]
    .filter(Boolean)
    .join('\n\n');
  const choice = isShownWhole(detail)
    ? await showModal(title, detail, [review, 'Approve', 'Deny'])
    : await showModal(
        title,
        [preface, summaryOf(server), 'It is too long to show here in full. Review it to see all of it and approve.']
          .filter(Boolean)
          .join('\n\n'),
        [review, 'Deny'],
      );

  if (choice === 'Deny') for (const member of group) await latch.decide((decisions) => decisions.deny(member));
  else if (choice !== 'Approve') return leave(choice, [server]);
  else {
    const [moved] = await latch.decide((decisions) => decisions.approve(group));
    if (!moved) return 'decided';
    const current = latch.snapshot.value?.servers.find(
      ({ declaration }) => declaration.id === moved.shown.declaration.id,
    );
    const notice = `${copies.length > 0 ? 'One copy was not' : 'Nothing was'} approved: the server changed while the dialog was open.`;
    if (current && needsDecision(current)) return askAboutNewVersion(latch, current, notice);
    void vscode.window.showWarningMessage(notice);
  }
  return 'decided';
}

/** A launch that was waiting is of the old version, and has been refused. */
async function askAboutNewVersion(latch: Latch, server: Server, notice: string): Promise<Answer> {
  const answer = await askAboutOne(latch, [server], undefined, `${notice} This is the new version.`);
  const now = latch.snapshot.value?.servers.find((other) => versionKey(other) === versionKey(server));
  if (now?.verdict.status === 'approved')
    void vscode.window.showInformationMessage(
      `"${inert(server.declaration.name)}" is approved. Start it again to use it.`,
    );
  return answer;
}

async function askAboutSeveral(
  latch: Latch,
  groups: readonly Group[],
  precedents: ReadonlyMap<string, Precedent>,
  preface: string,
): Promise<Answer> {
  const servers = groups.flat();
  const lines = groups
    .slice(0, maxListed)
    .map(
      ([server]) =>
        `• ${shortened(visible(server.declaration.name))} (${server.verdict.status})${whereIfAmbiguous(server, groups)}`,
    );
  if (groups.length > maxListed) lines.push(`and ${groups.length - maxListed} more`);
  const [precedent] = precedents.values();
  const offer =
    precedent &&
    `You already decided on ${groups.filter((group) => group.some(({ declaration }) => precedents.has(declaration.id))).length} of them, unchanged, in ${visible(precedent.file)}. A relative path may be another program here.`;
  const detail = [
    lines.join('\n'),
    preface,
    offer ?? 'An MCP server can run code on this machine with your rights.',
    servers.map(({ declaration }) => newChatNote(declaration)).find(Boolean),
  ]
    .filter(Boolean)
    .join('\n\n');

  const choice = await showModal(
    `${counted(groups.length, 'MCP server')} need your review`,
    detail,
    precedent ? [review, reuse] : [review],
  );
  if (choice !== reuse) return leave(choice, servers);
  const moved = await latch.decide((decisions) => decisions.reuse(servers, precedents));
  return moved.length === 0 && precedents.size === servers.length ? 'decided' : leave(review, servers);
}

/** In a workspace of several folders, the path begins with the folder's name. */
function whereIfAmbiguous({ declaration: { name, file } }: Server, groups: readonly Group[]): string {
  const isAmbiguous = file !== '' && groups.filter(([other]) => other.declaration.name === name).length > 1;
  return isAmbiguous ? ` in ${visible(vscode.workspace.asRelativePath(file))}` : '';
}

async function leave(choice: string | undefined, servers: readonly Server[]): Promise<Answer> {
  if (choice !== review) return 'cancelled';
  await vscode.commands.executeCommand(
    'mcpLatch.review',
    servers.length === 1 ? servers[0]?.declaration.id : undefined,
  );
  return 'reviewing';
}

async function showModal(title: string, detail: string, buttons: string[]): Promise<string | undefined> {
  return vscode.window.showWarningMessage(title, { modal: true, detail }, ...buttons);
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

function summaryOf({ declaration, verdict: { baseline, pinMoves } }: Server): string {
  const { launch } = declaration;
  const start = `It begins: ${shortened(visibleCommand([launch.command ?? shownUrl(launch.url ?? ''), ...launch.args]))}`;
  const fields = baseline?.fields.length ? diffFields(baseline.fields, fieldsOf(declaration)) : [];
  const changed = [...fields.map(({ label }) => label), ...pinMoves.map(({ name }) => name)];
  const named = changed
    .slice(0, maxChangesNamed)
    .map((label) => shortened(visible(label)))
    .join(', ');
  const more = changed.length > maxChangesNamed ? ` and ${changed.length - maxChangesNamed} more` : '';
  return changed.length === 0 ? start : `Changed: ${named}${more}\n\n${start}`;
}

function shortened(text: string): string {
  return text.length > charactersPerLine ? `${text.slice(0, charactersPerLine)}…` : text;
}
