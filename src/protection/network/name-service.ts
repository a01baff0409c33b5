import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

// The name service cache protocol: 32-bit fields in the machine's byte order, then the name and a zero byte.
const protocolVersion = 2;
const getAddressInfo = 14;
const hostNotFound = 1;
const headerBytes = 12;
const fields = (...values: number[]): Buffer => Buffer.from(Int32Array.from(values).buffer);
const ipv4 = 2;

export interface NameService {
  readonly socketFile: string;
  /** Removes the file. A sandbox that has already mounted it keeps its use. */
  unlink(): void;
  close(): void;
}

/**
 * Answers where glibc asks before it tries DNS. It hears which hosts a sandboxed program looks up,
 * and resolves none but localhost. This is how a program that
 * knows nothing of the proxy is still noticed.
 */
export async function startNameService(onLookup: (host: string) => void): Promise<NameService> {
  const folder = mkdtempSync(join(tmpdir(), 'mcp-latch-'));
  const socketFile = join(folder, 'names');
  const server = createServer((socket) => {
    socket.on('error', () => socket.destroy());
    socket.once('data', (request: Buffer) => {
      const isLookup = request.subarray(0, 8).equals(fields(protocolVersion, getAddressInfo));
      const host = request.subarray(headerBytes, -1).toString();
      if (isLookup) onLookup(host);
      socket.end(isLookup ? answer(host) : '', () => socket.destroy());
    });
  });
  server.maxConnections = 64;
  await once(server.listen(socketFile), 'listening');
  const unlink = (): void => rmSync(folder, { recursive: true, force: true });
  return {
    socketFile,
    unlink,
    close() {
      server.close();
      unlink();
    },
  };
}

function answer(host: string): Buffer {
  // Version, found, address count, address bytes, canonical name bytes, error; then the addresses and their families.
  if (host !== 'localhost') return fields(protocolVersion, 0, 0, 0, 0, hostNotFound);
  return Buffer.concat([fields(protocolVersion, 1, 1, 4, 0, 0), Buffer.from([127, 0, 0, 1, ipv4])]);
}
