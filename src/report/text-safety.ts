import { visible, visibleCommand } from '../base/visible';
import type { Launch } from '../config/model';
import { harmlessLaunch } from '../launch/harmless';

/** The command line or URL, masked. */
export function shownLaunch(launch: Launch): string {
  const words = harmlessLaunch(launch);
  return launch.command === undefined ? visible(words.join('')) : visibleCommand(words);
}

/** JSON in plain ASCII, so that no control or direction character from a config reaches a terminal. */
export function asciiJson(value: unknown): string {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value).replace(/[^ -~]/g, escape);
}
