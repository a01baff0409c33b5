import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as vscode from 'vscode';
import { canonicalPath } from '../../base/files';
import { isSameJson, type Json } from '../../base/json';
import { askHelper, helperIn } from '../../blocking/agent-host/helper';
import { chainedSetting, helperSetting, isOwnHelper, ownHelper } from '../../blocking/agent-host/registration';
import { launcherPath } from '../../config/wrapper';
import { installLauncher } from '../../protection/installation';
import { editorIdOf, noteEditor, type EditorNote } from '../../scan/editor-notes';
import { clientsStartedHere } from '../gate/host';
import type { Latch } from '../latch';
import { settingsPastGate } from './state';

const configVariables = ['COPILOT_HOME', 'XDG_CONFIG_HOME', 'APPDATA'];

export function hasHelperSetting(): boolean {
  return vscode.workspace.getConfiguration().inspect(helperSetting)?.defaultValue !== undefined;
}

/** Keeps our helper in the user's settings. */
export class Registrar {
  private isInstalled = false;

  constructor(private readonly latch: Latch) {}

  /** Throws if VS Code is left without it. A new `revision` has VS Code restart its runtime, which asks again. */
  async register(revision = this.revision()): Promise<void> {
    const { machine } = this.latch;
    if (!this.isInstalled || !existsSync(launcherPath(machine))) installLauncher(machine);
    this.isInstalled = true;
    const editor = this.editor();
    noteEditor(machine, editor);

    const options = ['--editor', editorIdOf(editor), ...(revision === undefined ? [] : ['--revision', revision])];
    const [wanted, current] = [ownHelper(machine, options), this.current()];
    if (isSameJson(current, wanted)) return;
    const settings = vscode.workspace.getConfiguration();
    if (current && !isOwnHelper(current))
      await settings.update(chainedSetting, current, vscode.ConfigurationTarget.Global);
    await settings.update(helperSetting, wanted, vscode.ConfigurationTarget.Global);
  }

  /** Throws unless the helper answers with as little of an environment as the runtime gives it. */
  async test(): Promise<void> {
    const { machine } = this.latch;
    const { PATH, HOME, USERPROFILE, SystemRoot } = machine.env;
    const request = JSON.stringify({ version: 1, session: { workingDirectory: dirname(launcherPath(machine)) } });
    await askHelper(ownHelper(machine), request, { ...machine, env: { PATH, HOME, USERPROFILE, SystemRoot } });
  }

  private current(): Json | undefined {
    return vscode.workspace.getConfiguration().inspect<Json>(helperSetting)?.globalValue;
  }

  private revision(): string | undefined {
    const args = isOwnHelper(this.current()) ? helperIn(this.current())?.args : undefined;
    return args?.at(-2) === '--revision' ? args.at(-1) : undefined;
  }

  private editor(): EditorNote {
    const { machine, context } = this.latch;
    const workspace = { ...this.latch.workspace(), folders: [], names: undefined, file: undefined };
    return {
      workspace,
      settingsFile: join(workspace.editorUserFolder ?? '', 'settings.json'),
      extensionsFolder: canonicalPath(dirname(context.extensionPath)),
      appRoot: vscode.env.appRoot,
      env: Object.fromEntries(configVariables.map((name) => [name, machine.env[name]])),
      clients: clientsStartedHere(),
      isLocal: vscode.env.remoteName === undefined,
      chatsThere: settingsPastGate().length > 0,
    };
  }
}
