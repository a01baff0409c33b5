import type { Commands } from './main';

/** In the order of `--help`. Only the one that runs is loaded. */
export const commands: Commands = new Map([
  ['setup', () => import('./setup')],
  ['scan', () => import('./scan')],
  ['check', () => import('./check')],
  ['review', () => import('./review')],
  ['approve', () => import('./approve')],
  ['deny', () => import('./deny')],
  ['reset', () => import('./reset')],
  ['dismiss', () => import('./dismiss')],
  ['update', () => import('./update')],
  ['sync', () => import('./sync')],
  ['exec', () => import('./exec')],
  ['protect', () => import('./protect')],
  ['run', () => import('./run')],
  ['serve', () => import('./serve')],
  ['approvers', () => import('./approvers')],
  ['approvals', () => import('./approvals')],
  ['policy', () => import('./policy')],
  ['log', () => import('./log')],
  ['doctor', () => import('./doctor')],
  ['pin', () => import('./pin')],
  ['uninstall', () => import('./uninstall')],
]);

/** After these, the clients' deny lists may be out of step with the store. */
export const changesDecisions: ReadonlySet<string> = new Set([
  'review',
  'approve',
  'deny',
  'reset',
  'update',
  'protect',
  'pin',
  'approvers',
  'approvals',
]);
