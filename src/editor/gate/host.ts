import { dirname, join } from 'node:path';
import * as vscode from 'vscode';
import type { ClientId } from '../../discovery/model';
import type { Host } from '../../gate/attempt';
import type { Latch } from '../latch';

/** VS Code's names for the clients whose entries it can be told to start too. */
const importable: Readonly<Record<string, ClientId>> = {
  'claude-desktop': 'claude-desktop',
  copilot: 'copilot-cli',
  'cursor-global': 'cursor',
  'cursor-workspace': 'cursor',
  windsurf: 'windsurf',
};

export function hostOf({ context }: Latch): Host {
  return {
    version: vscode.version,
    appRoot: vscode.env.appRoot,
    extensionFolders: [dirname(context.extensionPath), join(vscode.env.appRoot, 'extensions')],
    userSetting(key) {
      const setting = vscode.workspace.getConfiguration().inspect(key);
      return setting?.globalValue ?? setting?.defaultValue;
    },
  };
}

/** The clients whose entries this editor starts. */
export function clientsStartedHere(): ClientId[] {
  const enabled = vscode.workspace
    .getConfiguration()
    .get<boolean | Record<string, boolean>>('chat.mcp.discovery.enabled');
  const imported = Object.entries(importable).filter(([source]) =>
    typeof enabled === 'object' ? enabled[source] : enabled,
  );
  return ['vscode', ...imported.map(([, client]) => client)];
}
