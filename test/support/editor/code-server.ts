// code-server in Chromium: the workbench and extension host of VS Code, with nothing to download but packages.
import { existsSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type BrowserContext, chromium, type Page } from 'playwright-core';
import { eventually } from '../eventually';
import { onLoopback } from '../loopback';
import { codeServers } from '../tools';
import { type Build, installExtensions, type Launch, startTree, viewport, windowUrl } from './build';

export class CodeServer implements Build {
  readonly userData: string;
  readonly extensions: string;
  private server?: ReturnType<typeof startTree>;
  private browser?: BrowserContext;
  // Kept across restarts, because the browser stores the workbench's state by origin.
  private port = '0';

  constructor(
    home: string,
    private readonly version: keyof typeof codeServers,
  ) {
    this.userData = join(home, '.local/share/code-server');
    this.extensions = join(this.userData, 'extensions');
  }

  async start(target: string, { workFolder, env, trusted }: Launch) {
    const { node, root } = codeServers[this.version]();
    // VS Code runs its MCP sandbox with the Node that its own server ships here.
    const serverNode = join(root, 'lib/vscode/node');
    if (!existsSync(serverNode)) symlinkSync(node, serverNode);
    const entry = join(root, 'out/node/entry.js');
    installExtensions([node, entry], this.extensions);

    const args = [entry, '--auth=none', `--bind-addr=127.0.0.1:${this.port}`, '--ignore-last-opened'];
    args.push('--disable-telemetry', '--disable-update-check', '--disable-proxy');
    args.push(`--user-data-dir=${this.userData}`, `--extensions-dir=${this.extensions}`);
    if (trusted) args.push('--disable-workspace-trust');
    this.server = startTree(...onLoopback(node, args), { ...env, EXTENSIONS_GALLERY: '{}' });
    this.browser = await launchBrowser(workFolder);
    this.port = await eventually(() => this.server.printed(/listening on http:\/\/127\.0\.0\.1:(\d+)/));
    return this.show(this.browser.pages()[0], target);
  }

  async newWindow(target: string) {
    return this.show(await this.browser.newPage(), target);
  }

  async stop() {
    await this.browser?.close();
    await this.server?.stop();
    this.browser = this.server = undefined;
  }

  private async show(page: Page, target: string) {
    await page.goto(windowUrl(this.port, target), { timeout: 120_000 });
    return page;
  }
}

function launchBrowser(workFolder: string) {
  const executablePath = join(workFolder, 'chromium');
  const words = onLoopback(findChromium()).flat();
  writeFileSync(executablePath, `#!/bin/sh\nexec '${words.join("' '")}' "$@"\n`, { mode: 0o755 });
  return chromium.launchPersistentContext(join(workFolder, 'browser'), {
    executablePath,
    env: { HOME: workFolder, PATH: process.env.PATH },
    args: ['--disable-gpu'],
    // A signal ends the test run, and the browser ends with its pipe.
    handleSIGINT: false,
    handleSIGTERM: false,
    handleSIGHUP: false,
    viewport,
    reducedMotion: 'reduce',
    // Spares the server from compressing the workbench at every start.
    extraHTTPHeaders: { 'accept-encoding': 'identity' },
  });
}

export function findChromium() {
  const found = ['chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome']
    .flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)))
    .find(existsSync);
  if (!found) throw new Error('The editor tests need Chromium on PATH.');
  return found;
}
