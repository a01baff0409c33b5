import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { replaceFile, writing } from './replace-file';

/** Replaces a file of our own in one step, readable by its user alone. Throws `UserError`. */
export function writePrivateFile(file: string, content: string, mode = 0o600): void {
  writing(file, () => {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    replaceFile(file, content, { mode });
  });
}
