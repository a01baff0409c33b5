import { build } from 'esbuild';

/**
 * An esbuild plugin that gives each named package its own file in dist/vendor, read on first use of an export.
 * Source code keeps ordinary imports, and a run that meets no YAML never pays for the YAML parser.
 */
export function lazyPackages(names, options) {
  const namespace = 'lazy-package';
  const bundles = new Map();

  async function bundle(name) {
    const file = `vendor/${name}.js`;
    await build({ ...options, entryPoints: [name], outfile: `dist/${file}` });
    // esbuild copies a module's own properties when it is imported, and leaves its prototype alone.
    const contents = `let loaded;
      const get = (_, name) => (name === '__esModule' ? undefined : (loaded ??= require('./${file}'))[name]);
      module.exports = Object.create(new Proxy({}, { get }));`;
    return { contents };
  }

  return {
    name: namespace,
    setup(plugin) {
      plugin.onResolve({ filter: new RegExp(`^(${names.join('|')})$`) }, ({ path }) => ({ path, namespace }));
      plugin.onResolve({ filter: /.*/, namespace }, ({ path }) => ({ path, external: true }));
      plugin.onLoad({ filter: /.*/, namespace }, ({ path }) => {
        if (!bundles.has(path)) bundles.set(path, bundle(path));
        return bundles.get(path);
      });
    },
  };
}
