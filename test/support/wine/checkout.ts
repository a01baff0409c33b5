import { buildSync } from 'esbuild';
import { cpSync, existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { bundleWriter } from '../../unit/faults/support';

const root = resolve(__dirname, '../../..');

/** Copies the checkout with its TypeScript compiled, since esbuild's Windows build does not run under Wine 8. */
export function compileCheckout(destination: string) {
  const linked = ['node_modules', 'test-results'];
  for (const name of readdirSync(root).filter((name) => name !== '.git' && !linked.includes(name)))
    cpSync(join(root, name), join(destination, name), {
      recursive: true,
      filter: (path) => !path.endsWith('compile-cache'),
    });
  for (const name of linked.filter((name) => existsSync(join(root, name))))
    symlinkSync(join(root, name), join(destination, name));
  buildSync({
    absWorkingDir: destination,
    entryPoints: ['src/**/*.ts', 'webview/**/*.ts', 'test/**/*.ts'],
    outdir: '.',
    outbase: '.',
    format: 'cjs',
    platform: 'node',
    target: 'node22',
    supported: { 'dynamic-import': false },
    logLevel: 'error',
  });
  bundleWriter(join(destination, 'test/unit/faults/writer.js'));
}
