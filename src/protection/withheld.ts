import { diffArrays } from 'diff';
import type { ToolPins } from '../approval/protection';
import { digest } from '../base/digest';
import { canonicalJson, type JsonObject } from '../base/json';
import { visible } from '../base/visible';
import type { Notice } from './notice';
import { nameOf } from './relay/pins';

/** A tool, or the instructions, as the server now offers it and the user has not yet approved it. */
export interface Withheld {
  /** Names exactly this content, so that what is approved is what was shown. */
  readonly digest: string;
  readonly title: string;
  /** Safe to print. Each line starts with `+`, `-` or a space. */
  readonly diff: readonly string[];
  /** The pins with this approved. */
  readonly approve: (pinned: ToolPins) => ToolPins;
}

/** Made from the content alone: the unsigned notice has no say in how it is described. */
export function withheldOf(notices: readonly Notice[], pinned: ToolPins): Withheld[] {
  return notices.flatMap((notice) => {
    if (notice.kind === 'tool') return withheldTool(notice.tool, pinned);
    return notice.kind === 'instructions' ? withheldInstructions(notice.instructions, pinned) : [];
  });
}

function withheldTool(tool: JsonObject, { tools }: ToolPins): Withheld[] {
  const name = nameOf(tool);
  const earlier = tools.filter((old) => nameOf(old) === name);
  if (earlier.some((old) => canonicalJson(old) === canonicalJson(tool))) return [];
  const readable = (definition: JsonObject): string => JSON.stringify(JSON.parse(canonicalJson(definition)), null, 2);
  return [
    {
      digest: digest(tool),
      title: `${earlier[0] ? 'Changed' : 'New'} tool ${visible(name)}`,
      diff: diffOf(earlier[0] && readable(earlier[0]), readable(tool)),
      approve: (pinned) => ({ ...pinned, tools: [...pinned.tools.filter((old) => nameOf(old) !== name), tool] }),
    },
  ];
}

function withheldInstructions(instructions: string, { instructions: earlier }: ToolPins): Withheld[] {
  if (instructions === earlier) return [];
  const approve = (pinned: ToolPins): ToolPins => ({ ...pinned, instructions });
  return [
    { digest: digest(instructions), title: 'Changed instructions', diff: diffOf(earlier, instructions), approve },
  ];
}

/** Every line of both versions. */
function diffOf(before: string | undefined, after: string): string[] {
  const [old, now] = [before?.split('\n') ?? [], after.split('\n')];
  const parts = diffArrays(old, now, { maxEditLength: 2000 }) ?? [
    { removed: true, added: false, value: old },
    { removed: false, added: true, value: now },
  ];
  return parts.flatMap(({ added, removed, value }) =>
    value.map(
      (line) =>
        `${added ? '+' : removed ? '-' : ' '} ${line.replace(/^( {0,24})(.*)$/s, (_, indent: string, rest: string) => indent + visible(rest))}`,
    ),
  );
}

/** Each pinned tool once, safe to print. */
export function pinnedTools({ tools }: ToolPins): { name: string; description: string }[] {
  return [...new Map(tools.map((tool) => [nameOf(tool), tool.description]))].map(([name, description]) => ({
    name: visible(name),
    description: typeof description === 'string' ? visible(description) : '',
  }));
}
