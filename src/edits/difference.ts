import type { Declaration } from '../config/model';
import { redactText } from '../launch/secrets';
import { coverageOf } from '../scan/may-start';
import type { Ledger } from './ledger';

/** One way in which the disk is not what the decisions call for. The deny lists have their own `ListOutcome`. */
export interface Difference {
  readonly code: 'unprotected' | 'leftover' | 'shell' | 'launcher' | 'helper';
  readonly file: string;
  /** The server that it is about. */
  readonly id?: string;
  readonly declaration?: Declaration;
  /** Set for a server that starts through the launcher with no protection. */
  readonly isPlain?: boolean;
  /** Absent where the user must ask for the edit, or only an editor can make it. */
  readonly repair?: (ledger: Ledger, save: () => void) => void;
  readonly isRepaired?: true;
  /** Why the repair failed. */
  readonly fault?: string;
}

/** `show` makes untrusted text fit for where the sentence goes. */
export function describeDifference(difference: Difference, show: (text: string) => string): string {
  const { code, declaration, id = '', isRepaired, fault } = difference;
  const [name, file] = [show(redactText(declaration?.name ?? id)), show(difference.file)];
  const clients = declaration ? coverageOf(declaration).uncovered.join(', ') : '';
  const [found, repaired = found] = {
    unprotected: difference.isPlain
      ? [
          `"${name}" is not decided at launch: its entry in ${file} does not go through the launcher.`,
          `"${name}" in ${file} starts through the launcher again. Restart it if it is running.`,
        ]
      : [
          `"${name}" is no longer protected in ${clients}: its entry in ${file} does not go through the launcher.`,
          `"${name}" had lost its protection in ${file}, and has it again. Restart it if it is running.`,
        ],
    leftover: [
      `"${name}" has no protection, but ${file} still starts it through the launcher.`,
      `"${name}" has no protection, so ${file} no longer starts it through the launcher.`,
    ],
    shell: [
      `The lines of MCP Latch in ${file} are out of date.`,
      `Brought the lines of MCP Latch in ${file} up to date.`,
    ],
    launcher: [
      `The launcher ${file} is missing, so protected servers fail and the shell set-up is off.`,
      `Installed the launcher ${file} again.`,
    ],
    helper: [`VS Code's policy helper is gone from ${file}, so chat starts any server. Open the editor.`],
  }[code] as [string, string?];
  return isRepaired ? repaired : `${found}${fault === undefined ? '' : ` ${show(redactText(fault))}`}`;
}
