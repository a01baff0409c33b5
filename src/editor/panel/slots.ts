import * as vscode from 'vscode';
import type { Server } from '../../scan/server';
import type { ProtectionMessage } from '../protection/messages';
import type { ProtectionView } from '../protection/view';
import type { Action, Banner, EnforcementRow, SetupChoice } from './views';

/** A part of the server page that has its own component in the webview. */
interface PageSection {
  /** For the open server only. It travels as JSON, and holds no secret. */
  data(server: Server): ProtectionView | Promise<ProtectionView>;
  /** Validates what the component sent, and throws if it is anything else. */
  parse(message: unknown): Promise<ProtectionMessage>;
  /** `server` is in the version that was on screen. */
  handle(message: ProtectionMessage, server: Server): unknown;
}

/** The last step of the first review. */
interface Setup {
  /** Empty when there is nothing to ask. */
  choices(): readonly SetupChoice[];
  apply(chosen: readonly string[]): unknown;
}

export interface Contributions {
  /** One row for each client that reads the server. It is called for every server listed, so it reads no file. */
  readonly enforcement?: (server: Server) => readonly EnforcementRow[];
  /** Further buttons on the open server's page. */
  readonly serverActions?: (server: Server) => readonly Action[];
  readonly setup?: Setup;
  readonly protection?: PageSection;
}

/** What the other parts of the extension put in the panel. */
class Slots {
  readonly contributions: Contributions = {};
  /** Whether the panel is on screen, where it makes a notification with the same news needless. */
  isVisible = false;
  readonly banners = new Map<string, Banner>();
  private readonly emitter = new vscode.EventEmitter<void>();
  readonly onDidChange = this.emitter.event;

  contribute(contributions: Contributions): void {
    Object.assign(this.contributions, contributions);
    this.changed();
  }

  /** Shows a banner above the list, or takes it away. */
  setBanner(id: string, banner: Banner | undefined): void {
    if (banner) this.banners.set(id, banner);
    else if (!this.banners.delete(id)) return;
    this.changed();
  }

  /** Has the panel ask the contributions again. A new snapshot does that by itself. */
  changed(): void {
    this.emitter.fire();
  }
}

export const panelSlots = new Slots();
