import type { Command, ParsedScript, SyntaxNode } from 'unbash';
import type { ParsedShell, ShellCommand } from './model';
import type * as Library from './unbash.library';
import { parseWindowsShell } from './windows-shell';

const unbash = (): typeof Library => require('./unbash.library') as typeof Library;

const plainCommands = /^[\w@+:,./ |&;-]*$/;
const keyword = /\b(?:then|do|in|time|coproc)(?: |$)/;
const literalNodes = /^(?:Script|Statement|Command|Word|Literal|SingleQuoted|DoubleQuoted)$/;

/** In nodes of the syntax tree, of which one level of `$(…)` takes five. */
const maxDepth = 120;
/** The parser reads the text again for each level of these. */
const maxSubstitutions = 100;
const tooDeep: ParsedShell = { commands: [], isSimple: false, isTooDeep: true };

export function parsePosixShell(text: string): ParsedShell {
  // Every shell reads such text alike, and the real parser takes time to load.
  if (plainCommands.test(text) && !keyword.test(text)) return parseWindowsShell(text, 'powershell');
  if ((text.match(/[$<>]\(|\$\{\w*[^\w}]/g)?.length ?? 0) > maxSubstitutions) return tooDeep;
  try {
    return readScript(unbash().parse(text));
  } catch (error) {
    // Some constructs nest until the parser runs out of stack.
    if (error instanceof RangeError) return tooDeep;
    throw error;
  }
}

function readScript(script: ParsedScript): ParsedShell {
  const commands: ShellCommand[] = [];
  /** The commands whose output each variable holds. */
  const captured = new Map<string, ShellCommand[]>();
  const state = {
    isSimple: !script.errors?.length,
    isTooDeep: script.errors?.some(({ message }) => /nest|depth/i.test(message)) ?? false,
    depth: 0,
  };

  /** Returns the commands whose output leaves `node`. */
  function visit(node: SyntaxNode, stdin: ShellCommand[]): ShellCommand[] {
    state.isTooDeep ||= state.depth >= maxDepth;
    if (state.isTooDeep) return [];
    state.depth++;
    const outputs = visitByType(node, stdin);
    state.depth--;
    return outputs;
  }

  function visitByType(node: SyntaxNode, stdin: ShellCommand[]): ShellCommand[] {
    if (!literalNodes.test(node.type) || (node.type === 'Statement' && node.background)) state.isSimple = false;
    if (node.type === 'SimpleExpansion') return captured.get(node.text.slice(1)) ?? [];
    if (node.type === 'ParameterExpansion' && !node.operation) return captured.get(node.parameter) ?? [];
    if (node.type === 'Command') return [visitCommand(node, stdin)];
    if (node.type === 'Pipeline') return node.commands.reduce((piped, stage) => visit(stage, piped), stdin);
    const outputs: ShellCommand[] = [];
    unbash().forEachChild(node, (child) => {
      // The first reader takes the input, which also keeps the number of links in step with the text.
      for (const output of visit(child, outputs.length === 0 ? stdin : [])) outputs.push(output);
    });
    return outputs;
  }

  function visitCommand(node: Command, stdin: ShellCommand[]): ShellCommand {
    const command: ShellCommand = { words: [], variables: [], redirects: [], stdin: [...stdin] };
    for (const part of [...node.prefix, ...(node.name ? [node.name] : []), ...node.suffix]) {
      const outputOf = visit(part, []);
      if (part.type === 'Word') command.words.push({ text: part.value, outputOf });
      else if (part.type === 'Assignment') {
        command.variables.push([part.name, part.value.type === 'Word' ? part.value.value : '']);
        captured.set(part.name, outputOf.slice(0, maxSubstitutions));
      } else {
        if (part.type === 'Redirect' && part.target) command.redirects.push(part.target.value);
        for (const output of outputOf) command.stdin.push(output);
      }
    }
    commands.push(command);
    return command;
  }

  visit(script, []);
  return { commands, isSimple: state.isSimple && commands.length === 1, isTooDeep: state.isTooDeep };
}
