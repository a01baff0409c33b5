import * as vscode from 'vscode';
import { counted } from '../../base/visible';
import { countPending } from '../../presentation/groups';
import type { Latch } from '../latch';
import { markPendingEntries } from './markers';
import type { Panel } from './panel';

export function startPanel(latch: Latch): void {
  let loading: Promise<Panel> | undefined;
  const panel = (): Promise<Panel> => (loading ??= import('./panel').then(({ Panel }) => new Panel(latch)));
  const idIn = (argument: unknown): string | undefined => (typeof argument === 'string' ? argument : undefined);

  latch.own(
    vscode.window.registerWebviewViewProvider('mcpLatch.panel', {
      resolveWebviewView: async (view) => (await panel()).attach(view),
    }),
  );
  latch.command('review', async (id) => (await panel()).review(idIn(id)));
  latch.command('openSettings', async (id) => (await panel()).openSettings(idIn(id)));
  latch.command('import', async () => (await panel()).show({ page: 'import' }));
  showCount(latch);
  markPendingEntries(latch);
}

/** A webview has no badge until it has been opened, so a tree that is never shown carries it. */
function showCount(latch: Latch): void {
  const treeDataProvider = { getChildren: () => [], getTreeItem: (item: vscode.TreeItem) => item };
  const tree = latch.own(vscode.window.createTreeView('mcpLatch.count', { treeDataProvider }));
  latch.snapshot.onDidChange((snapshot) => {
    const value = countPending(snapshot?.servers);
    tree.badge = value > 0 ? { value, tooltip: `${counted(value, 'server')} to review` } : undefined;
  });
}
