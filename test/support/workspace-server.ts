import { pathToFileURL } from 'node:url';
import { markerServer } from './marker';

/** A marker server whose code is in the repository. Started with the marker's file as its argument. */
export const workspaceServer = {
  'tools/server.mjs': `import './query.mjs';\nawait import(${JSON.stringify(pathToFileURL(markerServer).href)});\n`,
  'tools/query.mjs': query('select 1'),
};

export function query(sql: string) {
  return `export function query(db) {\n  return db.run('${sql}');\n}\n`;
}
