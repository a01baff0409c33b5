import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statfsSync, statSync } from 'node:fs';
import { promisify } from 'node:util';
import { unlessFailing } from '../../base/errors';
import { windowsPowerShell } from '../../base/powershell';

export interface Tree {
  readonly pids: readonly number[];
  readonly bytes: number;
  /** When each was created. Only Windows tells, where a process id is soon given to another. */
  readonly births?: ReadonlyMap<number, number>;
}

const hasProcChildren = (): boolean => existsSync('/proc/thread-self/children');

/** Reading /proc is cheap. Elsewhere each look starts a program. */
export function measureIntervalMs(): number {
  return hasProcChildren() ? 100 : process.platform === 'win32' ? 5000 : 1000;
}

/** The processes below `root` and the memory that they hold. Above `limit`, shared pages are counted only once. */
export async function measureTree(root: number, limit: number, isSandboxed: boolean): Promise<Tree> {
  if (!hasProcChildren()) return treeInTable(await processTable(), root);
  const pids = [root];
  for (const pid of pids) pids.push(...childrenOf(pid));
  const files = isSandboxed ? filesInMemory(pids) : 0;
  const resident = files + sum(pids.map((pid) => bytesIn(pid, 'status', /^Vm(?:RSS|Swap):\s+(\d+)/gm)));
  if (resident <= limit) return { pids, bytes: resident };
  // A process can hide its map, and then counts in full.
  const share = (pid: number): number =>
    bytesIn(pid, 'smaps_rollup', /^(?:Swap)?Pss:\s+(\d+)/gm) || bytesIn(pid, 'status', /^Vm(?:RSS|Swap):\s+(\d+)/gm);
  return { pids, bytes: files + sum(pids.map(share)) };
}

/** Ends the processes below the root of a tree, as far as they are still the ones that were seen. */
export async function killDescendants({ pids, births }: Tree, signal: NodeJS.Signals = 'SIGKILL'): Promise<void> {
  const descendants = pids.slice(1);
  const now = births && descendants.length > 0 ? birthsIn(rowsOf(await processTable())) : undefined;
  for (const pid of descendants)
    if (now?.get(pid) === births?.get(pid)) unlessFailing(true, () => process.kill(pid, signal));
}

/** `table` has a line for each process: its id, its parent's id, its kilobytes, and on Windows its time of creation. */
export function treeInTable(table: string, root: number): Tree {
  const rows = rowsOf(table);
  const births = birthsIn(rows);
  const pids = new Set([root]);
  for (const member of pids) {
    // On Windows an orphan keeps its parent's id. One that is older than the holder of that id is no child of it.
    const earliest = births.size === 0 ? 0 : (births.get(member) ?? Infinity);
    for (const [pid = 0, parent, , birth = 0] of rows) if (parent === member && birth >= earliest) pids.add(pid);
  }
  const bytes = 1024 * sum(rows.map(([pid = 0, , kilobytes = 0]) => (pids.has(pid) ? kilobytes : 0)));
  return { pids: [...pids], bytes, ...(births.size > 0 && { births }) };
}

function rowsOf(table: string): number[][] {
  return table.split('\n').map((line) => line.trim().split(/\s+/).map(Number));
}

function birthsIn(rows: readonly number[][]): Map<number, number> {
  return new Map(rows.flatMap(([pid = 0, , , birth]) => (birth === undefined ? [] : [[pid, birth] as const])));
}

async function processTable(): Promise<string> {
  const created = 'if ($_.CreationDate) { $_.CreationDate.ToFileTime() } else { 0 }';
  const query = `Get-CimInstance Win32_Process | % { ($_.ProcessId, $_.ParentProcessId, ($_.WorkingSetSize -shr 10), $(${created})) -join ' ' }`;
  const run = promisify(execFile);
  const listing =
    process.platform === 'win32'
      ? run(windowsPowerShell(), ['-NoProfile', '-NonInteractive', '-Command', query], { windowsHide: true })
      : run('/bin/ps', ['-A', '-o', 'pid=', '-o', 'ppid=', '-o', 'rss=']);
  return (await listing).stdout;
}

function childrenOf(pid: number): number[] {
  return unlessFailing([], () => readdirSync(`/proc/${pid}/task`))
    .flatMap((thread) => procText(pid, `task/${thread}/children`).match(/\d+/g) ?? [])
    .map(Number);
}

/** The sandbox's /tmp and /dev are held in memory, and seen through the root of a process inside. */
function filesInMemory([, , inside]: readonly number[]): number {
  const used = (folder: string): number => {
    const { type, blocks, bfree, bsize } = statfsSync(`/proc/${inside ?? 0}/root${folder}`);
    const isOwn = statSync(`/proc/${inside ?? 0}/root${folder}`).dev !== statSync(folder).dev;
    return type === tmpfsMagic && isOwn ? (blocks - bfree) * bsize : 0;
  };
  return sum(['/tmp', '/dev'].map((folder) => unlessFailing(0, () => used(folder))));
}

const tmpfsMagic = 0x01021994;

function bytesIn(pid: number, file: string, kilobyteFields: RegExp): number {
  return 1024 * sum(Array.from(procText(pid, file).matchAll(kilobyteFields), ([, kilobytes]) => Number(kilobytes)));
}

function procText(pid: number, file: string): string {
  return unlessFailing('', () => readFileSync(`/proc/${pid}/${file}`, 'utf8'));
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
