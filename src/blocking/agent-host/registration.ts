// Our helper in VS Code's user settings.
import { existsSync } from 'node:fs';
import { unlessUnreadable } from '../../base/files';
import { valueAt, type Json } from '../../base/json';
import type { Machine } from '../../base/machine';
import { systemProgram } from '../../base/programs';
import { Reader } from '../../config/reader';
import { launcherPath } from '../../config/wrapper';
import { editConfig } from '../../edits/config';
import { notedEditors, type EditorNote } from '../../scan/editor-notes';
import { helperIn, maxTimeoutMs, type Helper } from './helper';

export const helperSetting = 'chat.agentHost.copilot.policyHelper';
/** Holds the value that `helperSetting` had before ours. */
export const chainedSetting = 'mcpLatch.chainedPolicyHelper';

const command = ['policy', 'copilot', '--helper'];

/** Through the launcher, whose path outlives an upgrade and which can make Electron run as Node. */
export function ownHelper(machine: Machine, options: readonly string[] = []): Helper {
  const argv = [launcherPath(machine), ...command, ...options];
  // Without `call`, cmd.exe may take the quotes off a path that has a space.
  const [path = '', ...args] =
    machine.platform === 'win32' ? [systemProgram('cmd.exe'), '/d', '/c', 'call', ...argv] : argv;
  return { path, args, timeoutMs: maxTimeoutMs };
}

/** Whichever home or version it is of. */
export function isOwnHelper(value: Json | undefined): boolean {
  const helper = helperIn(value);
  const argv = helper ? [helper.path, ...helper.args] : [];
  return argv.some(
    (word, index) =>
      /mcp-latch(\.cmd)?$/.test(word) && command.every((next, offset) => argv[index + 1 + offset] === next),
  );
}

/** As much of a broken file as can be read, which is what VS Code applies too. */
export function settingOnDisk(settingsFile: string, key: string): Json | undefined {
  return valueAt(unlessUnreadable(() => new Reader().document(settingsFile))?.value, [key]);
}

/** For those who cannot ask a running editor. Undefined if no editor on this machine gives its agent host a helper. */
export function helperOnDisk(machine: Machine): { readonly lostIn?: EditorNote } | undefined {
  const editors = notedEditors(machine).filter(({ isLocal, settingsFile }) => isLocal && existsSync(settingsFile));
  const hasLost = ({ settingsFile }: EditorNote): boolean =>
    !existsSync(launcherPath(machine)) || !isOwnHelper(settingOnDisk(settingsFile, helperSetting));
  return editors.length > 0 ? { lostIn: editors.find(hasLost) } : undefined;
}

/** Takes our helper out, and puts the user's own back. */
export function unregister(settingsFile: string): void {
  if (!isOwnHelper(settingOnDisk(settingsFile, helperSetting))) return;
  editConfig({ file: settingsFile }, (draft) => {
    const chained = draft.get([chainedSetting]);
    draft.remove([], chained === undefined ? [helperSetting] : [helperSetting, chainedSetting]);
    if (chained !== undefined) draft.set([helperSetting], chained);
  });
}
