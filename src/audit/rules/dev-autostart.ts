import { isObject } from '../../base/json';
import { vscodeClient } from '../../clients/vscode';
import { keyAt, type Rule } from '../rule';

export const devAutostart: Rule = {
  id: 'dev-autostart',
  title: 'Starts as soon as the folder opens',
  remedy: 'Keep "dev" out of the shared file, and add it only while you work on the server.',
  checkServer({ declaration: { entry, clients }, isFromWorkspace }, report) {
    if (!isObject(entry.dev) || !isFromWorkspace || !clients.includes(vscodeClient.id)) return;
    report(
      'medium',
      keyAt('dev'),
      'VS Code starts a "dev" entry by itself when the folder opens, which can be before any extension is active.',
    );
  },
};
