// Bundles each file of src/entries into dist/.
import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, rmSync } from 'node:fs';
import { buildWebview } from './build-webview.mjs';
import { copyQuickJs } from './copy-quickjs.mjs';
import { lazyPackages } from './lazy-packages.mjs';
import { noteBundledPackages, writeNotices } from './notices.mjs';
import { splitBundle } from './split-bundle.mjs';

const forNode = {
  bundle: true,
  platform: 'node',
  format: 'cjs',
  target: 'node20.19',
  // The UMD build of jsonc-parser loads its parts in a way that cannot be bundled.
  mainFields: ['module', 'main'],
  minify: true,
  logLevel: 'warning',
  plugins: [noteBundledPackages],
};

rmSync('dist', { recursive: true, force: true });
await buildWebview([noteBundledPackages]);
const lazy = lazyPackages(
  ['chokidar', 'diff', 'dotenv', 'ini', 'jsonc-parser', 'toml-eslint-parser', 'unbash', 'yaml'],
  forNode,
);
const options = { ...forNode, outdir: 'dist', external: ['vscode'], plugins: [...forNode.plugins, lazy] };
await Promise.all(readdirSync('src/entries').map((file) => splitBundle(`src/entries/${file}`, options)));
chmodSync('dist/cli.js', 0o755);
execFileSync(process.execPath, ['dist/precompile.js']);
copyQuickJs();
writeNotices('dist/THIRD-PARTY-NOTICES.txt');
