// The panel as a user meets it, for tests, screenshots and the benchmark.
import assert from 'node:assert/strict';
import axe from 'axe-core';
import type { Frame } from 'playwright-core';
import { eventually, eventuallyPasses } from '../../support/editor';
import type { EditorWindow } from '../../support/editor/window';

import type { Scratch } from '../../support/scratch';

export const themes = {
  dark: ['Default Dark Modern', 'vscode-dark'],
  light: ['Default Light Modern', 'vscode-light'],
  contrast: ['Default High Contrast', 'vscode-high-contrast'],
  'contrast-light': ['Default High Contrast Light', 'vscode-high-contrast-light'],
};

export class PanelView {
  frame: Frame;

  constructor(private readonly window: EditorWindow) {}

  /** Runs a command that opens the panel, and waits for a page. */
  async open(command = 'mcpLatch.panel.focus', ...args: unknown[]) {
    await this.window.command(command, ...args);
    return this.find();
  }

  async find(page = '') {
    this.frame = await this.window.webview(page ? `main.page-${page}` : 'main.page');
    return this;
  }

  /** Waits for a page. */
  page(kind: 'list' | 'server' | 'review' | 'setup' | 'import') {
    return this.frame.locator(`main.page-${kind}`).waitFor();
  }

  async list() {
    if ((await this.frame.locator('main.page-list').count()) === 0) await this.click('All servers');
    await this.page('list');
  }

  row(name: string) {
    return this.frame.locator('.row').filter({ has: this.frame.getByText(name, { exact: true }) });
  }

  names() {
    return this.frame.locator('.row-name').allTextContents();
  }

  async server(name: string) {
    await this.list();
    await this.row(name).locator('.row-title').click();
    await this.page('server');
  }

  /** Presses Tab until the focus is on what has this text or label. */
  async tabTo(name: string | RegExp) {
    const passed = [];
    for (let presses = 0; presses < 80; presses++) {
      await this.window.page.keyboard.press('Tab');
      passed.push(await this.focused());
      if (typeof name === 'string' ? passed.at(-1) === name : name.test(passed.at(-1))) return;
    }
    assert.fail(`Tab never reached ${name}, only ${passed}`);
  }

  focused() {
    return this.frame.evaluate<string>(`(({ ariaLabel, tagName, textContent }) =>
      document.hasFocus() && tagName !== 'BODY' ? (ariaLabel ?? textContent.trim()) : '')(document.activeElement)`);
  }

  button(name: string | RegExp) {
    return this.frame.getByRole('button', { name, exact: true });
  }

  click(name: string | RegExp) {
    return this.button(name).click();
  }

  checkbox(name: string | RegExp) {
    return this.frame.getByRole('checkbox', { name, exact: true });
  }

  text(selector = 'main') {
    return this.frame.locator(selector).first().innerText();
  }

  /** Waits until the page, or a part of it, shows `wanted`. */
  shows(wanted: RegExp, selector = 'main') {
    return eventuallyPasses(async () => assert.match(await this.text(selector), wanted));
  }

  async setWidth(width: number) {
    const { page } = this.window;
    await eventually(
      async () => {
        const missing = width - (await this.frame.evaluate<number>('innerWidth'));
        if (Math.abs(missing) <= 2) return true;
        // Versions differ in the gap between the side bar and its sash.
        const box = await page.locator('.part.sidebar').boundingBox();
        const centres = await page
          .locator('.monaco-sash.vertical:not(.disabled)')
          .evaluateAll((sashes) =>
            sashes.map((sash) => sash.getBoundingClientRect()).map(({ x, width }) => x + width / 2),
          );
        const distance = (x: number) => Math.abs(x - box.x - box.width);
        const [x] = centres.sort((a, b) => distance(a) - distance(b));
        await page.mouse.move(x, box.y + 200);
        await page.mouse.down();
        await page.mouse.move(x + missing, box.y + 200, { steps: 2 });
        await page.mouse.up();
        await page.mouse.move(0, 0);
        return false;
      },
      { interval: 500 },
    );
  }

  async setTheme(theme: keyof typeof themes) {
    const [name, kind] = themes[theme];
    await this.window.evaluate(
      (vscode, name) => vscode.workspace.getConfiguration().update('workbench.colorTheme', name, true),
      name,
    );
    await this.frame.locator(`body[data-vscode-theme-kind="${kind}"]`).waitFor();
  }

  /** What axe-core finds, as `rule: element`. */
  async violations() {
    await this.frame.evaluate(`window.axe || (() => { ${axe.source} })(); 0`);
    const { violations } = await this.frame.evaluate<axe.AxeResults>('axe.run()');
    return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
  }

  scrollsSideways() {
    return this.frame.evaluate('document.documentElement.scrollWidth > document.documentElement.clientWidth');
  }
}

/** Closes the dialog that announces pending servers when a folder opens. */
export async function cancelOpeningDialog(window: EditorWindow) {
  await (await window.dialog(/review|to start|Pair this editor/)).press('Escape');
}

/** Waits until the command line, which reads only the store, gives a server's entries these statuses. */
export function stored(scratch: Scratch, name: string, ...statuses: string[]) {
  const read = () => scratch.scan().servers.flatMap((server) => (server.name === name ? server.status : []));
  return eventuallyPasses(() => assert.deepEqual(read(), statuses));
}
