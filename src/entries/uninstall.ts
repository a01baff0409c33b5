// The editor runs this with plain Node, some time after the extension was uninstalled. It ends the script after 5 s and
// then deletes the extension, so the work is done by a process of its own, from a copy of these files.
import { spawn } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { thisMachine } from '../base/machine';
import { uninstall } from '../reconcile/uninstall';

function startWorker(): void {
  const copy = mkdtempSync(join(tmpdir(), 'mcp-latch-uninstall-'));
  // With a filter, Node 22 on Windows copies by a path that survives a home with an accent.
  cpSync(__dirname, copy, { recursive: true, filter: () => true });
  spawn(process.execPath, [join(copy, basename(__filename)), `--extension=${dirname(__dirname)}`], {
    cwd: tmpdir(),
    detached: true,
    stdio: ['ignore', 'ignore', 'inherit'],
    windowsHide: true,
  }).on('exit', (code) => (process.exitCode = code ?? 1));
}

async function work(extensionPath: string): Promise<void> {
  try {
    const failures = await uninstall(thisMachine(), extensionPath);
    for (const failure of failures) console.error(failure);
    process.exitCode = failures.length > 0 ? 1 : 0;
  } finally {
    if (basename(__dirname).startsWith('mcp-latch-uninstall-')) rmSync(__dirname, { recursive: true, force: true });
  }
}

// The editor passes an option of its own.
const { extension } = parseArgs({ options: { extension: { type: 'string' } }, strict: false }).values;
if (typeof extension === 'string') void work(extension);
else startWorker();
