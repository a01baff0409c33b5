import { rmSync } from 'node:fs';
import { eventually } from '../eventually';
import type { Scratch } from '../scratch';
import type { EditorWindow } from './window';

let count = 0;

/**
 * The notifications that are on screen once the extension has said all that it has to say. A new server is announced
 * after the longest of its pauses, so whatever an earlier change brings has come by the time that this one does.
 */
export async function notificationsAtRest(editor: EditorWindow, scratch: Scratch) {
  const name = `sentinel-${++count}`;
  await editor.statusBar('MCP: ');
  const file = scratch.write('.roo/mcp.json', { mcpServers: { [name]: { command: name } } });
  // It would be counted in with any other server that is announced, and not named.
  await editor.notification(`"${name}"`);
  const others = (await editor.notifications()).filter((text) => !text.includes(name));
  rmSync(file);
  await eventually(async () => !(await editor.notifications()).some((text) => text.includes(name)));
  return others;
}
