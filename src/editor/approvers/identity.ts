import * as vscode from 'vscode';
import type { AcceptedKeys, Identity } from '../../approval/approvers/identity';
import { newPrivateKey, Signer } from '../../approval/approvers/keys';
import type { Machine } from '../../base/machine';

interface Memory {
  readonly own?: string;
  readonly accepted: readonly string[];
  /** The private key, only while `SecretStorage` is known to forget it, as it does on Linux with no keyring. */
  readonly spare?: string;
}

/** The private key is in `SecretStorage`. The public ones are in `globalState`, which the gate can read at once. */
export class EditorIdentity implements Identity, AcceptedKeys {
  readonly kind = 'editor';
  readonly label: string;
  /** Both storages stay with the window, while each remote host has a store of its own. */
  private readonly slot: string;

  constructor(
    private readonly context: vscode.ExtensionContext,
    machine: Machine,
  ) {
    this.label = `${vscode.env.appName} on ${machine.name}`;
    this.slot = `approver ${vscode.env.remoteName === undefined ? '' : machine.name}:${machine.home}`;
  }

  pairingAdvice(): string {
    return 'Pair it with "MCP Latch: Manage Approvers".';
  }

  key(): string | undefined {
    return this.memory()?.own;
  }

  async signer(): Promise<Signer> {
    const pem = (await this.context.secrets.get(this.slot)) ?? this.memory()?.spare ?? (await this.createKey());
    const signer = new Signer(pem);
    if (signer.key !== this.key()) await this.remember({ own: signer.key });
    return signer;
  }

  /** Call at activation. A new profile starts with an empty `globalState`, but shares the installation's secrets. */
  async recoverKey(): Promise<void> {
    if (this.key() !== undefined && this.memory()?.spare === undefined) return;
    if ((await this.context.secrets.get(this.slot)) === undefined) return;
    await this.signer();
    await this.remember({ spare: undefined });
  }

  get(listed: readonly string[]): readonly string[] {
    const memory = this.memory();
    if (!memory) void this.set(listed);
    return memory?.accepted ?? listed;
  }

  set(accepted: readonly string[]): Promise<void> {
    return this.remember({ accepted });
  }

  private async createKey(): Promise<string> {
    const pem = newPrivateKey();
    await this.context.secrets.store(this.slot, pem);
    if (this.key() !== undefined) await this.remember({ spare: pem });
    return pem;
  }

  private memory(): Memory | undefined {
    return this.context.globalState.get<Memory>(this.slot);
  }

  private async remember(change: Partial<Memory>): Promise<void> {
    await this.context.globalState.update(this.slot, { accepted: [], ...this.memory(), ...change });
  }
}
