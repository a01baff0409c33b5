import { readFileSync, writeFileSync } from 'node:fs';

/**
 * Lays a Windows program out on disk as it will be in memory, with no change to its code. Wine can then map it,
 * where it would otherwise copy all 90 MB of Node at each start.
 */
export function pageAlign(file: string) {
  const image = readFileSync(file);
  const header = image.readUInt32LE(0x3c) + 24;
  const sections = header + image.readUInt16LE(header - 4);
  const aligned = Buffer.alloc(image.readUInt32LE(header + 56));
  image.copy(aligned, 0, 0, image.readUInt32LE(header + 60));
  for (let index = 0; index < image.readUInt16LE(header - 18); index++) {
    const section = sections + 40 * index;
    const [address, size, offset] = [12, 16, 20].map((field) => image.readUInt32LE(section + field));
    image.copy(aligned, address, offset, offset + size);
    aligned.writeUInt32LE(Math.ceil(size / 4096) * 4096, section + 16);
    aligned.writeUInt32LE(address, section + 20);
  }
  aligned.writeUInt32LE(4096, header + 36);
  writeFileSync(file, aligned);
}
