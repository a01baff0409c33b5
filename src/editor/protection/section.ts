import * as vscode from 'vscode';
import type { Protection } from '../../approval/protection';
import { kept } from '../../base/collections';
import { messageOf } from '../../base/errors';
import { inert, visible } from '../../base/visible';
import { referencesBelow } from '../../config/inputs';
import type { Declaration } from '../../config/model';
import { Places } from '../../config/places';
import { redactText } from '../../launch/secrets';
import { readNotices } from '../../protection/notice-store';
import { whyCannotGuard } from '../../protection/obstacles';
import { openRefusals, warningsOf } from '../../protection/refusals';
import type { Ask } from '../../protection/resolve';
import { whyNoSandbox } from '../../protection/sandbox/support';
import { pinnedTools, withheldOf } from '../../protection/withheld';
import { CannotGuard, ProtectionToggle, proposalFor, settingsOf } from '../../reconcile/protection-toggle';
import { findServer } from '../../scan/lookup';
import { coverageOf, describeGap, isRewritable, overridingClient, routeOf } from '../../scan/may-start';
import type { Server } from '../../scan/server';
import { agentHostState } from '../agent-host/state';
import { editorIdOf } from '../gate/stopping';
import type { Latch } from '../latch';
import { panelSlots } from '../panel/slots';
import { protectionMessage, type ProtectionMessage } from './messages';
import { chooseReach, confirmEdit } from './reach';
import { awaitsRestart } from './running';
import type { ProtectionView } from './view';

/** What this window remembers of a server, and the store does not. */
interface Local {
  draft?: Protection;
  isStarting?: boolean;
  failure?: string;
  cannotGuard?: string;
}

/** The extension's side of the panel's Protection section. */
export class ProtectionSection {
  private readonly locals = new Map<string, Local>();
  private hasSandbox = false;

  constructor(private readonly latch: Latch) {}

  data(server: Server): ProtectionView {
    const { declaration, record, verdict } = server;
    const local = this.localOf(server);
    const { machine } = this.latch;
    const places = new Places(machine, server.request.workspace);
    const current = record?.protection ?? local.draft ?? settingsOf(record);
    const { pinned, ...settings } = current;
    // While it is off, these are from a trial start that failed.
    const notices = readNotices(machine, declaration.id);
    const isRemote = declaration.launch.transport !== 'stdio';
    const noSandbox = isRemote ? undefined : this.noSandbox();
    const proposal = noSandbox === undefined ? proposalFor(server, places, current) : undefined;
    const coverage = coverageOf(declaration, this.latch.gate.value.mode !== 'watching');
    return {
      state: local.isStarting ? 'starting' : record?.protection ? 'on' : 'off',
      isApproved: verdict.status === 'approved',
      isRemote,
      cannotGuard: whyCannotGuard(declaration) ?? local.cannotGuard,
      noSandbox,
      edits: editToMake(declaration),
      isRewritable: isRewritable(declaration),
      failure: local.failure,
      needsRestart: awaitsRestart(server),
      proposal: proposal?.sentence,
      leftOut: proposal?.leftOut ?? [],
      warnings: warningsOf(current, machine),
      settings,
      ...coverage,
      gap: describeGap(coverage, server, agentHostState.value?.mode === 'blocking'),
      tools: pinnedTools(pinned),
      instructions: pinned.instructions?.split('\n').map(visible) ?? [],
      refusals: openRefusals(notices, current, machine, places.folders),
      withheld: withheldOf(record?.protection ? notices : [], pinned).map(({ digest, title, diff }) => ({
        digest,
        title,
        diff,
      })),
    };
  }

  parse(message: unknown): Promise<ProtectionMessage> {
    return protectionMessage.parseAsync(message);
  }

  async handle(message: ProtectionMessage, server: Server): Promise<void> {
    const local = this.localOf(server);
    if (local.isStarting) return;
    local.failure = undefined;
    try {
      if (message.type === 'restart') await this.restart(server);
      else
        await this.latch.decide((decisions) => {
          // The trial runs the entry, so it is judged again from the files as they are now.
          const snapshot = this.latch.scanner.scan(server.request);
          const current = findServer(snapshot, server.declaration.id);
          const toggle = new ProtectionToggle(current, snapshot.places, decisions, this.latch.scanner);
          return this.apply(message, current, toggle, local);
        });
    } catch (error) {
      if (error instanceof CannotGuard) local.cannotGuard = error.reason;
      else local.failure = redactText(messageOf(error));
    } finally {
      local.isStarting = false;
      panelSlots.changed();
    }
  }

  private async apply(
    message: Exclude<ProtectionMessage, { type: 'restart' }>,
    server: Server,
    toggle: ProtectionToggle,
    local: Local,
  ): Promise<void> {
    const stored = server.record?.protection;
    if (message.type === 'change' && !stored) {
      local.draft = toggle.preview(message.change, local.draft);
      return;
    }
    if (message.type === 'change') await toggle.change(message.change);
    else if (message.type === 'accept') await toggle.update((current) => toggle.accepted(message.accepted, current));
    else if (message.type === 'wrap') {
      const editsConfig = editToMake(server.declaration) === undefined;
      if (!stored || (editsConfig && !(await confirmEdit(server.declaration)))) return;
      await toggle.extend(editsConfig ? 'everywhere' : undefined);
    } else if (message.type === 'approveTool') await toggle.approveWithheld(message.digest);
    else if (message.type === 'turnOff') await toggle.turnOff();
    else {
      // Before any question, so that the checkbox is drawn anew if the user cancels.
      local.isStarting = true;
      panelSlots.changed();
      const chosen = message.mode === 'confine' ? await chooseReach(this.latch, server.declaration) : {};
      const ask = chosen && (await askForInputs(server));
      if (!ask) return;
      const shown = toggle.preview({ mode: message.mode }, stored ?? local.draft);
      const settings = message.accepted === undefined ? shown : toggle.accepted(message.accepted, shown);
      // If the trial fails, what was accepted is still there to build on.
      if (!stored) local.draft = settings;
      await toggle.turnOn(settings, { ...chosen, ask });
      local.draft = undefined;
    }
  }

  private async restart({ declaration }: Server): Promise<void> {
    const id = editorIdOf(declaration);
    await vscode.commands.executeCommand(`workbench.mcp.${id === undefined ? 'listServer' : 'restartServer'}`, id);
  }

  /** Asked again until it works, so that installing bubblewrap needs no reload. */
  private noSandbox(): string | undefined {
    const reason = this.hasSandbox ? undefined : whyNoSandbox(this.latch.machine);
    this.hasSandbox = reason === undefined;
    return reason;
  }

  private localOf({ declaration, fingerprint }: Server): Local {
    return kept(this.locals, declaration.id + fingerprint, () => ({}));
  }
}

/** The edit that turning protection on makes with no further question, if it is still to be made. */
function editToMake(declaration: Declaration): string | undefined {
  const route = declaration.wrapped || declaration.overrideId !== undefined ? undefined : routeOf(declaration);
  const edits = {
    entry: `Rewrites its entry in ${visible(declaration.file)}.`,
    override: `Adds an entry of your own for ${overridingClient(declaration)?.label ?? ''}.`,
  };
  return route && edits[route];
}

/** VS Code keeps the values of an entry's inputs to itself. Undefined if the user cancels. */
async function askForInputs({ declaration }: Server): Promise<Ask | undefined> {
  const values = new Map<string, string>();
  for (const { syntax, name } of referencesBelow(declaration.entry)) {
    if (syntax !== 'input' || values.has(name)) continue;
    const value = await vscode.window.showInputBox({
      title: `Trial start of "${inert(declaration.name)}"`,
      prompt: `The value of "${inert(name)}". It is used once, and not stored.`,
      password: true,
      ignoreFocusOut: true,
    });
    if (value === undefined) return undefined;
    values.set(name, value);
  }
  return ({ syntax, name }) => (syntax === 'input' ? values.get(name) : undefined);
}
