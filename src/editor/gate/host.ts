import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Host } from '../../blocking/gate/attempt';
import { clients } from '../../clients';
import { vscodeClient } from '../../clients/vscode';
import type { ClientId } from '../../config/model';
import type { Latch } from '../latch';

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
  const isImported = (source: string): boolean | undefined => (typeof enabled === 'object' ? enabled[source] : enabled);
  return [vscodeClient, ...clients.filter(({ importedAs }) => importedAs?.some(isImported))].map(({ id }) => id);
}

const retryMs = 300;

/** Has VS Code start the servers that `waiting` names. It learns of a definition some time after it is registered. */
export async function startDefined(waiting: () => readonly string[]): Promise<void> {
  for (let ids = waiting(); ids.length > 0; ids = waiting()) {
    for (const id of ids)
      vscode.commands.executeCommand('workbench.mcp.startServer', id).then(undefined, () => undefined);
    await sleep(retryMs);
  }
}
