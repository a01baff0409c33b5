// VS Code's server and extension host on Windows Node, shown in the Linux Chromium that `wine/run.ts` has started.
import { join } from 'node:path';
import { type Browser, type BrowserContext, chromium } from 'playwright-core';
import { eventually } from '../eventually';
import { type Build, installExtensions, type Launch, startTree, viewport, windowUrl } from './build';

let browser: Browser | undefined;

export class WindowsServer implements Build {
  readonly userData: string;
  readonly extensions: string;
  private server?: ReturnType<typeof startTree>;
  // Both are kept across restarts, because the browser stores the workbench's state by origin.
  private context?: BrowserContext;
  private port = '0';

  constructor(home: string) {
    this.userData = join(home, '.vscode-server/data');
    this.extensions = join(home, '.vscode-server/extensions');
  }

  async start(target: string, { env, trusted }: Launch) {
    const entry = [join(process.env.MCP_LATCH_WINE_EDITOR, 'out/server-main.js'), '--accept-server-license-terms'];
    installExtensions([process.execPath, ...entry], this.extensions);

    const args = [...entry, '--without-connection-token', '--host=127.0.0.1', `--port=${this.port}`];
    args.push(`--server-data-dir=${join(this.userData, '..')}`, `--extensions-dir=${this.extensions}`);
    if (trusted) args.push('--disable-workspace-trust');
    this.server = startTree(process.execPath, args, env);
    browser ??= await chromium.connectOverCDP(process.env.MCP_LATCH_WINE_BROWSER);
    this.context ??= await browser.newContext({ viewport, reducedMotion: 'reduce' });
    this.port = await eventually(() => this.server.printed(/agent listening on (\d+)/));
    return this.newWindow(target);
  }

  async newWindow(target: string) {
    const page = await this.context.newPage();
    await page.goto(windowUrl(this.port, target), { timeout: 120_000 });
    return page;
  }

  async stop() {
    await Promise.all(this.context?.pages().map((page) => page.close()) ?? []);
    await this.server?.stop();
    this.server = undefined;
  }
}
