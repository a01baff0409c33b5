import { posixString } from '../../base/posix-string';
import { visible } from '../../base/visible';
import type { Launch } from '../../config/model';

/** The command, quoted so that a POSIX shell or PowerShell expands nothing in it; or else the URL. */
export function copyableCommand({ command, args, url = '' }: Launch, platform: NodeJS.Platform): string {
  if (command === undefined) return visible(url);
  return [command, ...args].map((word) => quoted(withoutControls(word), platform)).join(' ');
}

/** A control character could end a terminal's paste mode, and run what follows it. */
function withoutControls(word: string): string {
  return word.replace(/[^\P{Cc}\n\t]/gu, visible);
}

function quoted(word: string, platform: NodeJS.Platform): string {
  if (platform !== 'win32') return /^[\w@%+=:,./-]+$/.test(word) ? word : posixString(word);
  return /^[\w+=:./\\-]+$/.test(word) ? word : `'${word.replace(/['\u2018-\u201b]/g, '$&$&')}'`;
}
