import * as vscode from 'vscode';
import { UserError } from '../../base/errors';
import type { Decisions } from '../../decisions/decisions';
import { likenessOfFinding, versionOfGroup, type Group } from '../../presentation/groups';
import type { Location } from '../../presentation/sources';
import type { Server } from '../../scan/server';
import type { Snapshot } from '../../scan/snapshot';
import { denyAndOfferStop } from '../enforcement/deny';
import type { Latch } from '../latch';
import { uriFinder } from '../locations';
import { actOnLock } from '../locking/section';
import { confirmAndReset } from '../reset';
import { copyableCommand } from './copy';
import type { ServerMessage } from './messages';
import type { Presenter } from './presenter';

/** Does what the user asked for the servers on screen, if they are still in the versions that were shown. */
export async function actOnServers(message: ServerMessage, latch: Latch, presenter: Presenter): Promise<unknown> {
  const byVersion = new Map(presenter.groups.map((group) => [versionOfGroup(group), group]));
  const versions = 'versions' in message ? message.versions : [message.version];
  const groups = versions.map((version): Group => byVersion.get(version) ?? outdated());
  const servers = groups.flat();
  const { precedents, contributions } = presenter;
  const member = (id: string): Server => servers.find(({ declaration }) => declaration.id === id) ?? outdated();
  const approve = (keepEarlier: boolean): Promise<void> =>
    latch.decide((decisions) => decisions.approve(servers, { keepEarlier, precedents })).then(refuseMoved);
  const decideEach = (decide: (decisions: Decisions, server: Server) => Promise<unknown>): Promise<void> =>
    latch.decide(async (decisions) => {
      for (const server of servers) await decide(decisions, server);
    });

  switch (message.type) {
    case 'approve':
      return approve(message.keepBoth);
    case 'approveTogether':
      if (groups.every((group) => presenter.mayBeApprovedTogether(group))) return approve(false);
      throw new UserError('Nothing was approved: one of these servers needs a decision of its own.');
    case 'reuse':
      return latch.decide((decisions) => decisions.reuse(servers, precedents)).then(refuseMoved);
    case 'deny':
      return denyAndOfferStop(latch, servers, { wholeServer: message.scope === 'server' });
    case 'reset':
      await confirmAndReset(
        latch,
        servers.map(({ declaration }) => declaration.id),
      );
      // A dialog does not give the keyboard back to a webview.
      return vscode.commands.executeCommand('mcpLatch.panel.focus');
    case 'dismiss': {
      const named = servers
        .flatMap(({ findings }) => findings)
        .find(({ rule, place }) => rule === message.rule && place === message.place);
      const likeness = likenessOfFinding(named ?? outdated());
      return decideEach(async (decisions, server) => {
        for (const finding of server.findings)
          if (likenessOfFinding(finding) === likeness) await decisions.dismiss(server, finding, message.reason);
      });
    }
    case 'holdScripts':
      return decideEach((decisions, server) => decisions.holdScriptsFor(server, message.changes));
    case 'copy': {
      const [{ declaration }] = groups[0] ?? outdated();
      await vscode.env.clipboard.writeText(copyableCommand(declaration.launch, latch.machine.platform));
      return vscode.window.setStatusBarMessage('Copied', 2000);
    }
    case 'serverAction': {
      const actions = contributions.serverActions?.(member(message.id));
      return actions?.find(({ id }) => id === message.action)?.run();
    }
    case 'lock':
      return actOnLock(message.message, member(message.id), servers, latch, presenter.snapshot);
    case 'protection':
      return contributions.protection?.handle(
        await contributions.protection.parse(message.message),
        member(message.id),
      );
  }
}

function outdated(): never {
  throw new UserError('Nothing was done: the server changed while you were looking. The panel shows it as it is now.');
}

function refuseMoved(moved: readonly Server[]): void {
  if (moved.length === 0) return;
  const names = [...new Set(moved.map(({ declaration }) => `"${declaration.name}"`))].join(', ');
  throw new UserError(`Not approved, because of a change while you were looking: ${names}. Review the new version.`);
}

export async function openConfig({ file, line }: Omit<Location, 'label'>, snapshot: Snapshot): Promise<void> {
  const { servers, findings, problems } = snapshot;
  const listed = [...servers.flatMap((server) => [server.declaration, ...server.findings]), ...findings, ...problems];
  if (!listed.some((item) => item.file === file)) throw new UserError(`${file} is no longer listed.`);
  const selection = new vscode.Range(line - 1, 0, line - 1, 0);
  await vscode.commands.executeCommand('vscode.open', uriFinder(snapshot)(file), { selection });
}
