// A real editor with the packaged extension installed, in a scratch home.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer, type Server } from 'node:net';
import { basename, join } from 'node:path';
import { isUnderWine, type Scratch } from '../scratch';
import { codeServers, installTimeout } from '../tools';
import type { Build } from './build';
import { CodeServer } from './code-server';
import { Desktop } from './desktop';
import { Driver } from './driver';
import { EditorWindow } from './window';
import { WindowsServer } from './windows-server';

export { eventually, eventuallyPasses } from '../eventually';

export interface EditorOptions {
  /** `1.114`, `1.139` or `1.151` in code-server, or `desktop[@version]`. Default: `MCP_LATCH_EDITOR`, else `1.151`. */
  version?: string;
  /** A folder or a `.code-workspace` file. Default: the scratch project. */
  open?: string;
  /** `false` opens in Restricted Mode. */
  trusted?: boolean;
  /** User settings, written before the first start. */
  settings?: Record<string, unknown>;
  env?: Record<string, string>;
}

const unneededExtensions = `configuration-editing debug-auto-launch emmet extension-editing git git-base github
  github-authentication json-language-features merge-conflict npm typescript-language-features`.split(/\s+/);

const quietSettings = {
  // A browser has no host for extensions of this kind, so they never load.
  'remote.extensionKind': Object.fromEntries(unneededExtensions.map((name) => [`vscode.${name}`, ['ui']])),
  'window.dialogStyle': 'custom',
  'window.restoreWindows': 'none',
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.tips.enabled': false,
  'workbench.reduceMotion': 'on',
  'workbench.enableExperiments': false,
  'editor.cursorBlinking': 'solid',
  'editor.minimap.enabled': false,
  'security.workspace.trust.startupPrompt': 'never',
  'telemetry.telemetryLevel': 'off',
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'remote.autoForwardPorts': false,
  // code-server's agent host is a remote one, which gets no policy helper.
  'chat.defaultToCopilotHarness': false,
  'chat.editor.preferCopilotHarness': false,
  'git.enabled': false,
  'json.schemaDownload.enable': false,
};

/** The editor and its first window. */
export class Editor extends EditorWindow {
  readonly version: string;
  /** Holds the user's `settings.json` and `mcp.json`. */
  readonly userFolder: string;
  readonly extensionsFolder: string;
  private readonly build: Build;
  private listener?: Server;

  constructor(
    private readonly scratch: Scratch,
    private options: EditorOptions = {},
  ) {
    super();
    this.version = options.version ?? process.env.MCP_LATCH_EDITOR ?? '1.151';
    this.build = chooseBuild(this.version, scratch.home);
    this.userFolder = join(this.build.userData, 'User');
    this.extensionsFolder = this.build.extensions;
  }

  /** Starts the editor, or starts it again after `close`, with any options changed. */
  async start(changes: Pick<EditorOptions, 'open' | 'trusted' | 'env'> = {}) {
    this.options = { ...this.options, ...changes };
    const { open = this.scratch.project, trusted = true, settings } = this.options;
    const settingsFile = join(this.userFolder, 'settings.json');
    if (!existsSync(settingsFile)) this.scratch.write(settingsFile, { ...quietSettings, ...settings });

    const workFolder = this.scratch.folder('editor');
    const socket =
      process.platform === 'win32' ? `//./pipe/${basename(this.scratch.root)}` : join(workFolder, 'driver');
    this.listener = createServer((connection) => this.drivers.push(new Driver(connection.unref()))).unref();
    await once(this.listener.listen(socket), 'listening');

    const env = { ...this.scratch.env, MCP_LATCH_DRIVER_SOCKET: socket, ...this.options.env };
    return this.attach(() => this.build.start(open, { workFolder, env, trusted }));
  }

  /** Ends the editor and everything that it started. */
  override async close() {
    await this.build.stop();
    this.listener?.close();
  }

  async restart() {
    await this.close();
    await this.start();
  }

  /**
   * VS Code's id for a server of the user's `mcp.json`. Its name is not enough: code-server reads that file as the
   * local and as the remote user's, and may list the local entry for a moment before the remote one replaces it.
   */
  userServerId(name: string) {
    return `mcp.config.${this.build instanceof Desktop ? 'usrlocal' : 'usrremote'}.${name}`;
  }

  newWindow(target: string) {
    return new EditorWindow(this.drivers).attach(() => this.build.newWindow(target));
  }
}

/** Call inside `describe`: one editor for its tests, started after earlier `before` hooks and photographed on failure. */
export function useEditor(scratch: Scratch, options?: EditorOptions) {
  const editor = new Editor(scratch, options);
  before('start the editor', async function () {
    this.timeout(installTimeout);
    await editor.start().catch(async (error) => {
      await editor.screenshot('failed to start').catch(() => {});
      throw error;
    });
  });
  afterEach('photograph a failure', async function () {
    if (this.currentTest.isFailed()) await editor.screenshot(`failed ${this.currentTest.title}`).catch(() => {});
  });
  after('close the editor', () => editor.close());
  return editor;
}

function chooseBuild(version: string, home: string): Build {
  if (version.startsWith('desktop')) return new Desktop(home, version.split('@')[1] ?? 'stable');
  if (isUnderWine && version === '1.114') return new WindowsServer(home);
  if (version in codeServers) return new CodeServer(home, version as keyof typeof codeServers);
  throw new Error(`Unknown editor ${version}. Choose desktop, ${Object.keys(codeServers).join(' or ')}.`);
}
