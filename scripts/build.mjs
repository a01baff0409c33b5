// Bundles each file of src/entries into dist/.
import { build } from 'esbuild';
import { chmodSync, rmSync } from 'node:fs';
import { buildWebview } from './build-webview.mjs';
import { copyQuickJs } from './copy-quickjs.mjs';
import { noteBundledPackages, writeNotices } from './notices.mjs';

rmSync('dist', { recursive: true, force: true });
await buildWebview([noteBundledPackages]);
await build({
  // A large package gets a file of its own, since V8 scans the whole of a bundle at every start.
  entryPoints: ['src/entries/*.ts', 'src/**/*.library.ts'],
  external: ['vscode', '*.library', './cli-*'],
  entryNames: '[name]',
  outdir: 'dist',
  bundle: true,
  platform: 'node',
  format: 'cjs',
  target: 'node20.19',
  supported: { 'dynamic-import': false },
  // The UMD build of jsonc-parser loads its parts in a way that cannot be bundled.
  mainFields: ['module', 'main'],
  minify: true,
  logLevel: 'warning',
  plugins: [noteBundledPackages],
});
chmodSync('dist/cli.js', 0o755);
copyQuickJs();
writeNotices('dist/THIRD-PARTY-NOTICES.txt');
