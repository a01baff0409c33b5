import { existsSync, readFileSync } from 'node:fs';

/** The TCP ports that are open in this process's network, on Linux. */
export function listeningPorts(tables = ['tcp', 'tcp6']): number[] {
  const files = tables.map((table) => `/proc/net/${table}`).filter((file) => existsSync(file));
  const text = files.map((file) => readFileSync(file, 'utf8')).join('');
  return [...new Set(text.match(/(?<=:)[\dA-F]{4}(?= 0+:0000 0A )/g))].map((port) => parseInt(port, 16));
}
