import type { ToolPins } from '../../approval/protection';
import { canonicalJson, isArray, isObject, type Json, type JsonObject } from '../../base/json';
import { visible } from '../../base/visible';
import type { Conceal } from '../../launch/concealer';
import type { Notify } from '../notice';

export function nameOf(tool: JsonObject): string {
  return typeof tool.name === 'string' ? tool.name : '';
}

/** Compares what a running server offers with what was pinned. */
export class PinCheck {
  private readonly definitions: ReadonlySet<string>;
  private readonly names: ReadonlySet<string>;
  /** Pinned tools that the latest list showed unchanged, and those that it showed changed. */
  private readonly unchanged = new Set<string>();
  private readonly changed = new Set<string>();
  /** All that the latest list showed and was not let through. */
  private readonly withheld = new Set<string>();

  constructor(
    private readonly pinned: ToolPins,
    private readonly notify: Notify,
    private readonly conceal: Conceal = (value) => value,
  ) {
    this.definitions = new Set(conceal(pinned.tools).map(canonicalJson));
    this.names = new Set(pinned.tools.map(nameOf));
  }

  mayCall(name: string): boolean {
    return this.unchanged.has(name) && !this.changed.has(name);
  }

  /** Forgets the earlier list, so that a tool that went back to its pinned form works again. */
  startList(): void {
    this.unchanged.clear();
    this.changed.clear();
    this.withheld.clear();
  }

  /** After a whole list, a tool that it did not show is no longer up for approval. */
  endList(): void {
    this.notify.withdraw?.((notice) => notice.kind === 'tool' && !this.withheld.has(nameOf(notice.tool)));
  }

  /** The result as the client may see it: the same object if it holds neither tools nor instructions. */
  filter(result: JsonObject): JsonObject {
    const { tools, instructions } = result;
    if (tools === undefined && instructions === undefined) return result;
    return {
      ...result,
      tools: isArray(tools) ? this.pinnedAmong(tools) : undefined,
      instructions: instructions === undefined ? undefined : this.pinnedInstructions(instructions),
    };
  }

  private pinnedAmong(offered: readonly Json[]): JsonObject[] {
    const tools = offered.filter(isObject);
    const admitted = new Set(tools.filter((tool) => this.admit(tool)));
    const asPinned = new Set([...admitted].map(nameOf));
    for (const tool of tools) if (!admitted.has(tool)) asPinned.delete(nameOf(tool));
    this.notify.withdraw?.((notice) => notice.kind === 'tool' && asPinned.has(nameOf(notice.tool)));
    return [...admitted];
  }

  private admit(offered: JsonObject): boolean {
    const [name, tool] = [nameOf(offered), this.conceal(offered)];
    if (this.definitions.has(canonicalJson(tool))) {
      this.unchanged.add(name);
      return true;
    }
    if (this.names.has(name)) this.changed.add(name);
    this.withheld.add(nameOf(tool));
    const message = `Withheld the ${this.names.has(name) ? 'changed' : 'new'} tool ${visible(nameOf(tool))}.`;
    this.notify({ kind: 'tool', tool, message });
    return false;
  }

  private pinnedInstructions(offered: Json): string | undefined {
    if (typeof offered === 'string') {
      const instructions = this.conceal(offered);
      if (instructions === this.conceal(this.pinned.instructions ?? '')) {
        this.notify.withdraw?.(({ kind }) => kind === 'instructions');
        return offered;
      }
      this.notify({ kind: 'instructions', instructions, message: 'Withheld changed instructions.' });
    }
    return this.pinned.instructions;
  }
}
