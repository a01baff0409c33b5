import { buildSync } from 'esbuild';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Scratch } from '../../support/scratch';
import { scratchRoot } from '../../support/scratch-home';
import type { Job } from './writer';

/** Every file below a folder, with its text. */
export function contentsOf(folder: string) {
  const names = readdirSync(folder, { recursive: true }).map(String).sort();
  const files = names.filter((name) => statSync(join(folder, name)).isFile());
  return Object.fromEntries(files.map((name) => [name, readFileSync(join(folder, name), 'utf8')]));
}

/** A start through tsx costs many times the work. */
export function bundleWriter(outfile: string) {
  const entryPoints = [join(__dirname, 'writer.ts')];
  buildSync({ entryPoints, outfile, bundle: true, minify: true, platform: 'node', mainFields: ['module', 'main'] });
}

function writerProgram() {
  // Under Wine, the tests come compiled and the writer bundled.
  const outfile = join(__filename.endsWith('.js') ? __dirname : scratchRoot, 'writer.js');
  if (!existsSync(outfile)) bundleWriter(outfile);
  return outfile;
}

/** Starts a process that writes through the product's own code once it is given a job. */
export function startWriter(scratch: Scratch) {
  const child = spawn(process.execPath, [writerProgram()], { cwd: scratch.project, env: scratch.env });
  let [output, errors] = ['', ''];
  child.stdout.on('data', (chunk) => (output += chunk));
  child.stderr.on('data', (chunk) => (errors += chunk));
  const closed = once(child, 'close');
  return {
    ready: Promise.race([once(child.stdout, 'data'), closed]),
    /** `done` is how many steps it reported as finished. */
    async run(job: Job) {
      child.stdin.end(JSON.stringify(job));
      const [code] = await closed;
      return { done: output.split('.').length - 1, isKilled: code !== 0 && errors === '', errors };
    },
  };
}
