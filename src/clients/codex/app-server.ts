// Codex's extension keeps one `codex app-server` running, which reads the configs again for each chat.
import { messageOf } from '../../base/errors';
import { isObject, jsonOrNothing, type Json, type JsonObject } from '../../base/json';
import { merge } from '../../config/layers';
import { refuseAny, type Chats, type ClientRun } from '../terminal';
import { nestedAt, stubsFor } from './overrides';

const startsChat = /^thread\/(start|resume|fork)$/;
/** These load the servers anew, and take no overrides. */
const reloadsServers =
  /^(mcpServerStatus\/list|mcpServer\/(oauth|resource)\/|config\/(mcpServer\/|\w+\/write|batchWrite)|plugin\/(install|uninstall|reconcile)$)/;

/** Rewrites the requests to one app server, so that each chat starts only what is approved at that moment. */
export class AppServerRequests {
  /** For each set of folders in which Codex has loaded servers, the names that it was told to turn off. */
  private readonly loads = new Map<string, { readonly folders: readonly string[]; readonly off: Set<string> }>();

  constructor(
    atStart: ClientRun,
    private readonly chats: Chats,
  ) {
    this.note(atStart.places.folders, atStart);
  }

  rewrite(line: string): string {
    const request = jsonOrNothing(line);
    if (!isObject(request) || typeof request.method !== 'string') return line;
    try {
      if (startsChat.test(request.method)) return JSON.stringify({ ...request, params: this.held(request.params) });
      if (reloadsServers.test(request.method)) this.checkNothingNewIsBlocked();
      return line;
    } catch (error) {
      // Codex answers a method that it does not know with an error that quotes it.
      return JSON.stringify({ id: request.id, method: messageOf(error) });
    }
  }

  private held(given: Json | undefined): JsonObject {
    const params = isObject(given) ? given : {};
    const folders = typeof params.cwd === 'string' ? [params.cwd] : this.chats.openFolders();
    const run = this.chats.decide(folders);
    const stubs = stubsFor(run);
    this.note(folders, run);

    // Codex applies the keys in no fixed order, and a whole table replaces what a dotted key has set.
    const overrides = Object.entries(isObject(params.config) ? params.config : {});
    const isOfServers = ([key]: [string, unknown]): boolean => /^mcp_servers(\.|$)/.test(key);
    const own = overrides.filter(isOfServers).map(([key, value = null]) => nestedAt(key, value));
    const servers = [...own, { mcp_servers: stubs }].reduce(merge, {});
    return { ...params, config: { ...Object.fromEntries(overrides.filter((one) => !isOfServers(one))), ...servers } };
  }

  private checkNothingNewIsBlocked(): void {
    for (const { folders, off } of this.loads.values()) {
      refuseAny(
        this.chats.decide(folders).blocked.filter(({ name }) => !off.has(name)),
        'MCP Latch: Codex would load a server that is not approved. Approve it, or reload the window.',
      );
    }
  }

  private note(folders: readonly string[], { blocked }: ClientRun): void {
    const names = blocked.map(({ name }) => name);
    const earlier = this.loads.get(folders.join('\0'))?.off;
    this.loads.set(folders.join('\0'), { folders, off: new Set(names.filter((name) => earlier?.has(name) ?? true)) });
  }
}
