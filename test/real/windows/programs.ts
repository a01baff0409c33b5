import { copyFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Marker } from '../../support/marker';
import type { Scratch } from '../../support/scratch';

/** Call in place of `describe` for what only Windows has. `test/support/wine/run.ts` runs it on Linux. */
export const describeOnWindows = process.platform === 'win32' ? describe : () => {};

/** A batch file that only records that it was started. */
export function plantBatchFile(scratch: Scratch, file: string, marker: Marker) {
  return scratch.write(file, `@echo {"event":"start"}>>"${marker.file}"\r\n`);
}

/** A real program under the name `node.exe`, whose starts a marker server tells apart by their `program`. */
export function plantNode(scratch: Scratch) {
  copyFileSync(process.execPath, scratch.path('node.exe'));
}

/** Installs a script as `npm install --global` does, with the batch file that this npm writes for it. */
export async function installWithNpm(scratch: Scratch, name: string, script: string) {
  const writeShims = createRequire(join(dirname(process.execPath), 'node_modules/npm/'))('cmd-shim');
  const file = scratch.write(`~/npm/node_modules/${name}/cli.js`, `#!/usr/bin/env node\n${script}`);
  await writeShims(file, scratch.path(`~/npm/${name}`));
  return scratch.path('~/npm');
}
