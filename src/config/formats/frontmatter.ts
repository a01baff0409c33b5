import type { Parsed } from '../document';
import { parseYaml } from './yaml';

// The key by name, or any way of spelling it that only a parser would see.
const mayDeclareServers = /mcp.?servers|\\[xuU\r\n]|(^|[\s[{,])![!<]|^%TAG/im;

/** The YAML between the two `---` lines that open a Markdown file. Undefined if it cannot declare a server. */
export function frontmatterOf(text: string): { start: number; yaml: string } | undefined {
  const start = /^\s*---.*/.exec(text)?.[0].length;
  if (start === undefined) return undefined;
  const rest = text.slice(start);
  const yaml = rest.slice(0, /\n---[ \t]*(\r?\n|$)/.exec(rest)?.index).replace(/\r$/, '');
  // Many agents have a description that is not valid YAML, which their clients forgive and which is not our concern.
  return mayDeclareServers.test(yaml) ? { start, yaml } : undefined;
}

export function parseFrontmatter(yaml: string, start: number): Parsed {
  const parsed = parseYaml(yaml, start);
  const early = yaml.indexOf('---');
  const message = 'some clients end the frontmatter at this "---" and others do not; remove it';
  return early < 0 ? parsed : { ...parsed, flaws: [...parsed.flaws, { offset: start + early, message }] };
}
