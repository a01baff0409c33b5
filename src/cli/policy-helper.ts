// `policy copilot --helper`. The runtime starts every server if its helper fails, so this always answers and exits 0.
import { text } from 'node:stream/consumers';
import { runInNewContext } from 'node:vm';
import { recordEvent } from '../approval/history';
import { messageOf } from '../base/errors';
import { valueAt, type Json, type JsonObject } from '../base/json';
import type { Machine } from '../base/machine';
import { answerFor } from '../blocking/agent-host/answer';
import { chainedSettings } from '../blocking/agent-host/chained';
import { ruleOnChat, type ChatRuling } from '../blocking/agent-host/chat';
import { maxTimeoutMs } from '../blocking/agent-host/helper';
import { redactText, shown } from '../launch/secrets';
import { editorIdOf, noteChat, notedEditors, type ChatNote, type EditorNote } from '../scan/editor-notes';
import { agentHost } from '../scan/may-start';
import { exitCodes } from './command';
import { Context } from './context';
import { print, printError } from './output';

/** For the launcher's start before us and the answer after the look. */
const spareMs = 3000;

export async function answerRuntime(machine: Machine, editorId: string | undefined): Promise<number> {
  let [chained, chainFault]: [JsonObject, string?] = [{}];
  let report: ((closedBy?: string) => void) | undefined;
  let ruling: Pick<ChatRuling, 'names' | 'closedBy'>;
  try {
    const request = await text(process.stdin);
    const editor = editorId === undefined ? undefined : notedEditors(machine).find((it) => editorIdOf(it) === editorId);
    try {
      if (editor) chained = await chainedSettings(editor, request, machine);
    } catch (error) {
      chainFault = warn(`Your own policy helper was left out: ${messageOf(error)}`);
    }
    const session = valueAt(JSON.parse(request) as Json, ['session']);
    const named = valueAt(session, ['workingDirectory']);
    const folder = typeof named === 'string' ? named : process.cwd();
    const found = (ruling = look(machine, folder, editor));
    // The runtime also asks before there is a chat.
    if (valueAt(session, ['id']) !== undefined)
      report = (closedBy) => tell(machine, found, { folder, closedBy, chainFault });
  } catch (error) {
    ruling = { names: [], closedBy: messageOf(error) };
  }

  const answer = answerFor(ruling, chained);
  print(answer.text);
  if (answer.closedBy !== undefined) warn(`No MCP server may start: ${answer.closedBy}`);
  try {
    report?.(answer.closedBy && redactText(answer.closedBy));
  } catch (error) {
    warn(messageOf(error));
  }
  return exitCodes.fine;
}

function look(machine: Machine, folder: string, editor: EditorNote | undefined): ChatRuling {
  const { scanner } = new Context({ ...machine, env: { ...machine.env, ...editor?.env } });
  const rule = (): ChatRuling => ruleOnChat(scanner, folder, editor);
  const timeout = Math.max(1, Math.round(maxTimeoutMs - spareMs - performance.now()));
  // Only this can interrupt synchronous work, which a repository might draw out past the runtime's patience.
  return runInNewContext('rule()', { rule }, { timeout }) as ChatRuling;
}

function tell(machine: Machine, { held, windows }: ChatRuling, chat: Omit<ChatNote, 'heldIds'>): void {
  for (const { server, reason } of held) {
    const { declaration, fingerprint } = server;
    recordEvent(machine, declaration, { kind: 'blocked', fingerprint, by: agentHost.label, detail: reason });
  }
  const heldIds = held.map(({ server }) => server.declaration.id);
  for (const { pid } of windows) noteChat(machine, pid, { ...chat, heldIds });
}

function warn(message: string): string {
  printError(`mcp-latch: ${shown(message)}.`);
  return redactText(message);
}
