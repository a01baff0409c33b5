import assert from 'node:assert/strict';
import type { Page } from 'playwright-core';
import type * as VsCode from 'vscode';
import { eventually, eventuallyPasses, patience } from '../eventually';
import type { Driver } from './driver';
import { type McpServer, readMcpServers } from './mcp-servers';
import { Workbench } from './workbench';

/** One window: its workbench, and its extension host through the driver. */
export class EditorWindow extends Workbench {
  private driver: Driver;

  /** `drivers` grows by one whenever an extension host of the editor has started. */
  constructor(protected readonly drivers: Driver[] = []) {
    super();
  }

  /** Runs `open`, which brings up a page with a new extension host, and waits until MCP Latch is active there. */
  async attach(open: () => Promise<Page>) {
    const next = this.drivers.length;
    this.page = await open();
    this.page.setDefaultTimeout(patience);
    this.driver = await eventually(() => this.drivers[next] ?? false, { timeout: 2 * patience });
    await this.evaluate(
      async (vscode) => void (await vscode.extensions.getExtension('mcp-latch.mcp-latch')?.activate()),
    );
    return this;
  }

  /** Runs a function in the extension host. It sees only its arguments and `require`; values travel as JSON. */
  evaluate<Args extends unknown[], T>(run: (vscode: typeof VsCode, ...args: Args) => T, ...args: Args) {
    return this.driver.call(String(run), args) as Promise<Awaited<T>>;
  }

  /** Runs a command to its end. */
  command(id: string, ...args: unknown[]) {
    return this.evaluate((vscode, id, args) => vscode.commands.executeCommand(id, ...args), id, args);
  }

  /** Starts a command that will wait for the user, or that ends the extension host. */
  async begin(id: string, ...args: unknown[]) {
    await this.evaluate((vscode, id, args) => void vscode.commands.executeCommand(id, ...args), id, args);
  }

  reload() {
    return this.leaveBy((vscode) => vscode.commands.executeCommand('workbench.action.reloadWindow'));
  }

  /** Opens another folder or `.code-workspace` file in this window. That costs less than a new editor. */
  async open(target: string) {
    await this.leaveBy((vscode, path) => {
      return vscode.commands.executeCommand('vscode.openFolder', vscode.Uri.file(path), { forceReuseWindow: true });
    }, target);
    // On a loaded machine, code-server can show a workspace without its folders, and do so again after a reload.
    for (let reloads = 0; await this.evaluate((vscode) => !vscode.workspace.workspaceFolders?.length); reloads++) {
      assert(reloads < 10, `The editor shows no folder for ${target}`);
      await this.reload();
    }
    return this;
  }

  async close() {
    await this.page.close({ runBeforeUnload: true });
  }

  /** The MCP servers that VS Code knows. */
  servers() {
    return readMcpServers(this.page, () => this.command('workbench.mcp.stopServer', 'no such server'));
  }

  /** Waits until VS Code knows a server, by name or id, and it is in `state` if one is given. */
  server(nameOrId: string, state?: McpServer['state']) {
    return eventually(async () => {
      const servers = await this.servers();
      const server = servers.find(({ id, name }) => name === nameOrId || id === nameOrId);
      assert(server, `VS Code has no server ${nameOrId}, only [${servers.map(({ id }) => id)}]`);
      assert(!state || server.state === state, `${nameOrId} is ${server.state}, not ${state}. ${server.message ?? ''}`);
      return server;
    });
  }

  /** Waits until VS Code has loaded these entries, which takes it a moment after a config is edited. */
  async loaded(servers: Record<string, object>) {
    const empty = {
      command: undefined,
      args: [],
      cwd: undefined,
      env: {},
      envFile: undefined,
      url: undefined,
      headers: {},
    };
    const launchFields = (entry) => Object.entries(empty).map(([field, absent]) => entry[field] ?? absent);
    for (const [name, entry] of Object.entries(servers)) {
      await eventuallyPasses(async () =>
        assert.deepEqual(launchFields((await this.server(name)).entry), launchFields(entry)),
      );
    }
  }

  /** Asks VS Code to start a server. Does not wait for the outcome, since the launch may be held. */
  async startServer(nameOrId: string) {
    await this.begin('workbench.mcp.startServer', (await this.server(nameOrId)).id);
  }

  async stopServer(nameOrId: string) {
    await this.command('workbench.mcp.stopServer', (await this.server(nameOrId)).id);
    await eventually(async () => ['stopped', 'error'].includes((await this.server(nameOrId)).state));
  }

  /** The names of the MCP tools that chat can use, each as `mcp_<prefix>_<tool>`; the prefix differs by version. */
  tools() {
    return this.evaluate((vscode) => vscode.lm.tools.map(({ name }) => name).filter((name) => name.startsWith('mcp_')));
  }

  private leaveBy(leave: (vscode: typeof VsCode, path: string) => unknown, path?: string) {
    return this.attach(async () => {
      // The extension host may end before it answers.
      this.evaluate(leave, path).catch(() => {});
      return this.page;
    });
  }
}
