// VS Code takes one helper, so ours asks the one that the user had, and answers for both.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../base/errors';
import { valueAt, type Json, type JsonObject } from '../../base/json';
import type { Machine } from '../../base/machine';
import type { EditorNote } from '../../scan/editor-notes';
import { askHelper, helperIn, maxTimeoutMs } from './helper';
import { chainedSetting, isOwnHelper, settingOnDisk } from './registration';

const validationMs = 3000;
/** What our own answer needs of the runtime's time. */
const reservedMs = 10_000;

/** Throws where the runtime would have ignored that helper, since it would then ignore our answer with it. */
export async function chainedSettings(editor: EditorNote, request: string, machine: Machine): Promise<JsonObject> {
  const value = settingOnDisk(editor.settingsFile, chainedSetting);
  const helper = isOwnHelper(value) ? undefined : helperIn(value);
  if (!helper) return {};
  const timeoutMs = helper.timeoutMs && Math.min(helper.timeoutMs, maxTimeoutMs - reservedMs);
  const env = { ...machine.env, ELECTRON_RUN_AS_NODE: undefined };
  const settings = await askHelper({ ...helper, timeoutMs }, request, { ...machine, env });
  if (Object.keys(settings).length > 0) validate(settings, editor.appRoot);
  return settings;
}

/** By the editor's own runtime: what is valid changes with its version. */
function validate(settings: JsonObject, appRoot: string): void {
  const params = { content: JSON.stringify(settings), layer: 'policyHelper' };
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'managedSettings.validate', params });
  const { stdout } = spawnSync(runtimeIn(appRoot), ['--headless', '--no-auto-update', '--no-auto-login', '--stdio'], {
    input: `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`,
    encoding: 'utf8',
    timeout: validationMs,
    killSignal: 'SIGKILL',
    windowsHide: true,
  });
  const replies = ((stdout as string | null) ?? '').split(/Content-Length: \d+\r\n\r\n/).slice(1);
  if (!replies.some((reply) => valueAt(JSON.parse(reply) as Json, ['result', 'valid']) === true))
    throw new UserError("Copilot's runtime did not accept its settings");
}

function runtimeIn(appRoot: string): string {
  const platform = `${process.platform}-${process.arch}`;
  const program = process.platform === 'win32' ? 'copilot-runtime.exe' : 'copilot-runtime';
  const runtime = ['node_modules.asar.unpacked', 'node_modules']
    .flatMap((modules) => ['@microsoft', '@github'].map((scope) => join(appRoot, modules, scope)))
    .map((scope) => join(scope, `copilot-sdk-${platform}`, 'prebuilds', platform, program))
    .find(existsSync);
  if (runtime === undefined) throw new UserError(`Copilot's runtime, which checks its settings, is not in ${appRoot}`);
  return runtime;
}
