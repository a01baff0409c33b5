import { randomUUID } from 'node:crypto';
import { isArray, valueAt, type Json } from '../../base/json';
import type { ConfigFile } from '../../config/model';
import { valuesOf } from '../flags';
import { refuseAny, type Terminal } from '../terminal';
import { geminiList } from './deny-list';

const flag = '--allowed-mcp-server-names';
const subcommands = /^(mcp|extensions?|skills?|hooks?|gemma|models)$/;

export const geminiTerminal: Terminal = {
  programs: ['gemini'],
  harmless: ['mcp add', 'mcp remove', 'mcp disable'],
  unseenFlags: ['--worktree', '-w'],
  hold({ args, blocked, approved, places, files }) {
    if (subcommands.test(args[0] ?? '')) {
      const entries = [valueAt(places.value(geminiList.file(places)), geminiList.path)].filter(isArray).flat();
      const unlisted = blocked.filter(({ name }) => !entries.includes(geminiList.byName(name) ?? null));
      refuseAny(unlisted, 'this command takes no list of servers; run "mcp-latch sync" first');
      return [...args];
    }

    const theirs = valuesOf(args, [flag]).flatMap((value) => value.split(',').map((name) => name.trim()));
    refuseAny(
      blocked.filter(({ name }) => theirs.includes(name)),
      `${flag} names it`,
    );
    if (theirs.some((name) => name !== '')) return [...args];

    const blockedNames = new Set(blocked.map(({ name }) => name));
    const isAllowed = settingsFilter(files);
    const names = approved
      .map(({ name }) => name)
      // The flag's value is split at commas and trimmed, which could spell another server's name.
      .filter((name) => !blockedNames.has(name) && isAllowed(name) && name === name.trim() && !/[,"']/.test(name));
    // An empty list would allow every server.
    return [...(names.length > 0 ? names : [randomUUID()]).map((name) => `${flag}=${name}`), ...args];
  },
};

/** The flag replaces the lists in Gemini's settings, so what those keep out must stay out of the flag. */
function settingsFilter(files: readonly ConfigFile[]): (name: string) => boolean {
  const listsAt = (key: string): (readonly Json[])[] =>
    files
      .filter(({ clients }) => clients.includes('gemini-cli'))
      .map(({ document }) => valueAt(document.value, ['mcp', key]))
      .filter(isArray);
  const [excluded, allowed] = [new Set(listsAt('excluded').flat()), listsAt('allowed')];
  return (name) => !excluded.has(name) && allowed.every((list) => list.length === 0 || list.includes(name));
}
