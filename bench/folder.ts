// Whether the size of the open folder costs anything: in a whole `scan`, and in the watches that the editor keeps. Linux only.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { Store } from '../src/approval/store';
import { Scanner } from '../src/scan/scanner';
import { LiveSnapshot } from '../src/scan/live';
import { cliPath, Scratch } from '../test/support/scratch';
import { figure, ms } from './support/figures';
import { mixedServers } from './support/servers';
import { inTurns, timeProcess } from './support/turns';

/** Half of the files lie in the folder itself, and half in a hundred folders below it. */
function project(files: number) {
  const scratch = new Scratch();
  scratch.write('.mcp.json', { mcpServers: mixedServers(10) });
  const below = Array.from({ length: files && 100 }, (_, index) => scratch.folder(`project/part-${index}`));
  for (let index = 0; index < files; index++)
    writeFileSync(`${index % 2 ? scratch.project : below[(index / 2) % 100]}/${index}.json`, '');
  return scratch;
}

/** As the kernel counts them. */
function watchesOfThisProcess() {
  const count = (descriptor: string) => {
    try {
      return readFileSync(`/proc/self/fdinfo/${descriptor}`, 'utf8').match(/^inotify /gm)?.length ?? 0;
    } catch {
      // The descriptor through which the list was read is closed by now.
      return 0;
    }
  };
  return readdirSync('/proc/self/fdinfo').reduce((sum, descriptor) => sum + count(descriptor), 0);
}

async function measure(scratch: Scratch) {
  const live = new LiveSnapshot(new Scanner(scratch.machine, new Store(scratch.machine)), {
    request: () => ({ workspace: scratch.workspace }),
    onSnapshot() {},
    onError: console.error,
  });
  live.refresh();
  const watches = watchesOfThisProcess();
  await live.close();
  return { watches, ...timeProcess(scratch, [process.execPath, cliPath, 'scan'], /10 servers/) };
}

async function main() {
  const [withoutFiles, withFiles] = [project(0), project(200_000)];
  const { empty, full } = await inTurns(21, { empty: () => measure(withoutFiles), full: () => measure(withFiles) });
  figure('**A folder of 200,000 files**', `\`scan\` in ${ms(full.time)}, ${full.watches} watches`, {
    text: 'as an empty one: time within 10%, same watches',
    isMet: full.time <= 1.1 * empty.time && full.watches === empty.watches,
  });
  figure('… with only the config in it', `\`scan\` in ${ms(empty.time)}, ${empty.watches} watches`);
}

void main();
