// The kernel tells nobody what a sandbox hid, so this goes by the errors that a server passes on.
import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { canonicalPath, isWithin } from '../../base/files';
import { visible } from '../../base/visible';
import type { Access, Notice } from '../notice';
import type { ProtectedServer } from '../server';
import { systemFolders } from './mounts';

const readOnly = /EROFS|read-only file system/i;
const hidden = /ENOENT|no such file|does not exist|cannot access|cannot find module|unable to open/i;
const quotedOrAbsolute = /['"`](?=[^'"`]{0,1024}[./])([^'"`]{1,1024})['"`]|(?<=^|\s)(\/[^\s'"`:,]{1,1024})/g;
const maxText = 8000;
const maxFiles = 3;

/** The files that an error says are missing or read-only, and that are there outside the sandbox. */
export function refusedFilesIn(
  text: string,
  { protection, start }: Pick<ProtectedServer, 'protection' | 'start'>,
): Notice[] {
  if (protection.mode !== 'confine' || 'url' in start) return [];
  const notices = text
    .slice(0, maxText)
    .split('\n')
    .flatMap((line) => {
      const access = readOnly.test(line) ? 'write' : hidden.test(line) ? 'read' : undefined;
      if (!access) return [];
      const named = Array.from(line.matchAll(quotedOrAbsolute), ([, quoted, bare = '']) =>
        resolve(start.cwd, quoted ?? bare),
      );
      // A new file needs its folder. Only a path that exists is noted, so none of the server's own text is kept.
      const path = [...named, ...(access === 'write' ? named.map((one) => dirname(one)) : [])].find((one) =>
        existsSync(one),
      );
      const isOfSystem = (real: string): boolean => systemFolders.some((folder) => isWithin(real, folder));
      return path === undefined || isOfSystem(canonicalPath(path)) ? [] : fileNotice(canonicalPath(path), access);
    });
  return notices.slice(0, maxFiles);
}

export function fileNotice(path: string, access: Access): Notice {
  return { kind: 'file', path, access, message: `The server says that it could not ${access} ${visible(path)}.` };
}
