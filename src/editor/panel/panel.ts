import * as vscode from 'vscode';
import { historyFile } from '../../approval/history';
import { inert } from '../../base/visible';
import { Watcher } from '../../scan/watcher';
import type { Latch } from '../latch';
import { actOnServers, openConfig } from './actions';
import { CommitLookup } from './commits';
import { loadPage } from './html';
import { parseMessage, type Message, type Route } from './messages';
import { pageAt, resolveRoute } from './pages';
import { Presenter } from './presenter';
import { panelSlots } from './slots';
import type { View } from './views';

const historyPauseMs = 100;

/** Keeps the webview showing the page that the user is on. It does no work while the webview is hidden. */
export class Panel {
  private route: Route = { page: 'list' };
  private readonly revealed = new Set<string>();
  private readonly commits: CommitLookup;
  private readonly history: Watcher;
  private view: vscode.WebviewView | undefined;
  private latest: Presenter | undefined;
  private visit = 0;
  private renders = 0;
  private lastSent = '';

  constructor(private readonly latch: Latch) {
    const render = (): void => this.render();
    this.commits = new CommitLookup(latch, render);
    for (const source of [latch.snapshot, latch.gate, panelSlots]) latch.own(source.onDidChange(render));
    // A launch adds to the history and changes nothing else, so it needs no new snapshot.
    const later = latch.delayer(historyPauseMs);
    const renderSoon = (): void => later(render);
    this.history = new Watcher(renderSoon, (error) => latch.logError(error));
    latch.own({ dispose: () => this.history.close() });
  }

  private get presenter(): Presenter | undefined {
    const snapshot = this.latch.snapshot.value;
    if (snapshot !== this.latest?.snapshot)
      this.latest = snapshot && new Presenter(snapshot, this.latch.store, panelSlots.contributions, this.revealed);
    return this.latest;
  }

  attach(view: vscode.WebviewView): void {
    this.view = view;
    view.webview.onDidReceiveMessage((raw) => this.latch.attempt(() => this.handle(parseMessage(raw))));
    view.onDidChangeVisibility(() => {
      this.revealed.clear();
      this.render();
    });
    view.onDidDispose(() => {
      if (this.view === view) this.view = undefined;
      this.render();
    });
    loadPage(view.webview, this.latch.context.extensionUri);
  }

  async review(id: string | undefined): Promise<void> {
    const [first, second] = this.presenter?.pending ?? [];
    const only = id ?? (second ? undefined : first?.[0].declaration.id);
    await this.show(only === undefined ? { page: first ? 'review' : 'list' } : { page: 'server', id: only });
  }

  async openSettings(id: string | undefined): Promise<void> {
    const chosen = id ?? (await this.pickServer());
    if (chosen !== undefined) await this.show({ page: 'server', id: chosen, atSettings: true });
  }

  async show(route: Route): Promise<void> {
    this.go(route);
    await vscode.commands.executeCommand('mcpLatch.panel.focus');
  }

  private async handle(message: Message): Promise<unknown> {
    const { latch, presenter, route } = this;
    if (!presenter) return;
    switch (message.type) {
      case 'ready':
        // A webview that has just loaded shows nothing.
        this.lastSent = '';
        this.render();
        return;
      case 'go':
        this.go(message.route);
        return;
      case 'reveal':
        this.revealed[message.on ? 'add' : 'delete'](message.version);
        this.render();
        return;
      case 'open':
        return openConfig(message, presenter.snapshot);
      case 'banner':
        return panelSlots.banners.get(message.id)?.action?.run();
      case 'setUp':
        await presenter.contributions.setup?.apply(message.chosen);
        this.go({ page: 'list' });
        return;
      case 'import':
        if (route.page !== 'import') return;
        new (await import('../import/choice')).ImportChoice(latch, presenter, route).apply(message.version);
        latch.refresh();
        return this.review(undefined);
      default:
        return actOnServers(message, latch, presenter);
    }
  }

  private go(route: Route): void {
    // Choosing what to import stays on one page.
    if (route.page !== 'import' || this.route.page !== 'import') this.visit++;
    this.route = route;
    this.commits.forget();
    this.revealed.clear();
    this.render();
  }

  private render(): void {
    const { view, latch } = this;
    panelSlots.isVisible = view?.visible === true;
    const showsHistory = panelSlots.isVisible && this.route.page === 'server';
    this.history.update({ files: showsHistory ? [historyFile(latch.machine)] : [], listings: new Map() });
    const presenter = view?.visible && this.presenter;
    if (!presenter) return;
    const render = ++this.renders;
    void latch.attempt(async () => {
      const route = resolveRoute(this.route, presenter);
      if (route !== this.route) {
        this.go(route);
        return;
      }
      const page = await pageAt(route, presenter, latch, this.commits);
      const json = JSON.stringify({ visit: this.visit, page, banners: this.banners() } satisfies View);
      if (render !== this.renders || json === this.lastSent) return;
      this.lastSent = json;
      await view.webview.postMessage(json);
    });
  }

  private banners(): View['banners'] {
    const { mode, detail } = this.latch.gate.value;
    const contributed = Array.from(panelSlots.banners, ([id, banner]) => ({ id, ...banner }));
    return mode === 'watching' ? [{ id: 'gate', text: detail, tone: 'warning' }, ...contributed] : contributed;
  }

  private async pickServer(): Promise<string | undefined> {
    const { presenter } = this;
    const items = (presenter?.groups ?? []).map(([{ declaration, verdict }]) => ({
      id: declaration.id,
      label: inert(declaration.name),
      description: `${verdict.status} · ${inert(presenter?.labelOf(declaration.file) ?? '')}`,
    }));
    if (items.length > 1)
      return (await vscode.window.showQuickPick(items, { title: 'Open the Settings of a Server' }))?.id;
    if (items.length === 0) await this.show({ page: 'list' });
    return items[0]?.id;
  }
}
