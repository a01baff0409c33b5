import { kept } from '../../base/collections';
import { pathsOf } from '../../base/machine';
import { visible } from '../../base/visible';
import { redactText } from '../../launch/secrets';
import type { Snapshot } from '../../scan/snapshot';

const anyHome = /(?:\b[A-Za-z]:|\/mnt\/[a-z])?[\\/]{1,2}(?:home|Users)[\\/]{1,2}([^\\/\s"':,;]+)/gi;
/** Account names that say nothing about a person, and are also ordinary words. */
const impersonal = /^(?:home|users?|root|admin|node|vscode|runner|dev|app|test|ubuntu|shared|public|.{0,2})$/i;

/** Turns config text into Markdown that holds no secret, account name or home path, and that renders as plain text. */
export class Sanitizer {
  private readonly folders: readonly (readonly [RegExp, string])[];
  private readonly known = new Map<string, string>();
  private readonly accounts: RegExp | undefined;

  constructor({ discovery, places, servers }: Snapshot) {
    const { machine } = discovery;
    const paths = pathsOf(machine);
    const projects = [...places.folders, ...discovery.workspace.folders].filter((folder) => folder !== machine.home);
    this.folders = [...projects.map((folder) => [folder, '<project>'] as const), [machine.home, '~'] as const]
      .filter(([folder]) => paths.dirname(folder) !== folder)
      .sort(([a], [b]) => b.length - a.length)
      .map(([folder, name]) => [
        new RegExp(`${folder.split(/[\\/]/).map(literally).join('[\\\\/]{1,2}')}(?![\\w-])`, 'gi'),
        name,
      ]);

    const written = servers.map(({ declaration }) => JSON.stringify(declaration.entry)).join();
    const { USER, USERNAME, LOGNAME } = machine.env;
    const inPaths = Array.from(written.matchAll(anyHome), ([, name]) => name);
    const names = new Set([paths.basename(machine.home), USER, USERNAME, LOGNAME, ...inPaths]);
    const personal = [...names].flatMap((name) => (name === undefined || impersonal.test(name) ? [] : literally(name)));
    this.accounts =
      personal.length > 0 ? new RegExp(`(?<![a-z0-9])(?:${personal.join('|')})(?![a-z])`, 'gi') : undefined;
  }

  /** For running text and table cells. */
  text(text: string): string {
    return this.plain(text).replace(/[\\`*_[\]<>|&~$@#]|:(?=\/\/)|(?<=www)\./gi, '\\$&');
  }

  /** As a code span, which is also safe in a table cell. */
  code(text: string): string {
    return text === ''
      ? ''
      : `\`${this.plain(text)
          .replaceAll('`', '⟨U+0060⟩')
          .replace(/\\?\|/g, (bar) => (bar === '|' ? '\\|' : '\\⟨U+007C⟩'))}\``;
  }

  /** As the quoted label of a Mermaid node. */
  label(text: string): string {
    return `"${this.plain(text).replace(/[^\p{L}\p{N} ./_-]/gu, (character) => `#${character.codePointAt(0) ?? 0};`)}"`;
  }

  /** A brief names each server, host and file many times. */
  private plain(text: string): string {
    return kept(this.known, text, () => {
      let result = redactText(text).replace(/(?<=:\/\/)[^\s/@]{1,300}@/g, '');
      for (const [folder, name] of this.folders) result = result.replace(folder, name);
      result = result.replace(anyHome, '~');
      return visible(this.accounts ? result.replace(this.accounts, '<user>') : result);
    });
  }
}

function literally(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
