// Some clients are extensions that have no deny list, but start their servers from inside the extension host.
import { recordEvent } from '../../approval/history';
import { inert } from '../../base/visible';
import { clients } from '../../clients';
import type { Declaration, Workspace } from '../../config/model';
import { interpolate } from '../../config/variables';
import { redactText } from '../../launch/secrets';
import { latestSnapshot } from '../../scan/latest';
import { mayStart, whyHeld } from '../../scan/may-start';
import type { Scanner } from '../../scan/scanner';
import type { Snapshot } from '../../scan/snapshot';
import { allFit, unknown } from './pattern';

const extensions = clients.filter(({ extensionFolder }) => extensionFolder);

/** Refuses what matches an unapproved declaration. These extensions also run git and the user's commands, which pass. */
export class HostedLaunches {
  private readonly currentSnapshot: () => Snapshot;

  constructor(scanner: () => Scanner, workspace: () => Workspace) {
    const readBy = extensions.map(({ id }) => id);
    this.currentSnapshot = latestSnapshot(scanner, () => ({ workspace: workspace(), readBy }));
  }

  /** `callers` holds the files on the stack of a spawn. Returns why it may not go ahead, if it may not. */
  refusal(callers: string, argv: readonly string[]): string | undefined {
    const client = extensions.find(({ extensionFolder }) => extensionFolder?.test(callers))?.id;
    if (client === undefined) return undefined;
    const snapshot = this.currentSnapshot();
    const blocker = snapshot.declarations
      .filter((declaration) => declaration.clients.includes(client) && isLaunchOf(declaration, argv))
      .map((declaration) => snapshot.assess(declaration))
      .find((server) => !mayStart(server, client));
    if (!blocker) return undefined;
    const { declaration, fingerprint } = blocker;
    const reason = whyHeld(blocker, client) ?? '';
    recordEvent(snapshot.places.machine, declaration, { kind: 'blocked', fingerprint, by: client, detail: reason });
    return inert(redactText(`MCP Latch did not start "${declaration.name}", because ${reason}.`));
  }
}

/** A variable may stand for anything. The command may have been given a folder or an ending, or a `cmd /c` in front. */
function isLaunchOf({ launch }: Declaration, argv: readonly string[]): boolean {
  if (launch.command === undefined) return false;
  const [command = '', ...args] = [launch.command, ...launch.args].map((text) => interpolate(text, () => unknown));
  const words = /(^|[\\/])cmd(\.exe)?$/i.test(argv[0] ?? '') && argv[1] === '/c' ? [argv, argv.slice(2)] : [argv];
  const programs = [command, `${unknown}/${command}`, `${unknown}\\${command}`].flatMap((path) => [
    path,
    `${path}.${unknown}`,
  ]);
  return words.some((actual) => programs.some((program) => allFit(actual, [program, ...args])));
}
