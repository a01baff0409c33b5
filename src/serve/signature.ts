import { isArray, isObject, valueAt, type Json, type JsonObject } from '../base/json';
import { visible } from '../base/visible';
import { nameOf } from '../protection/relay/pins';

interface Style {
  /** The whole schema, which a `$ref` points into. */
  readonly root: Json | undefined;
  readonly withComments: boolean;
  /** Counts down, because a few references to references can spell out a type of any size. */
  budget: number;
}

const maxDepth = 6;
const maxTypes = 300;
const maxChoices = 30;
const summaryLength = 160;

/** A tool as a program would call it, in TypeScript's notation, which is several times shorter than its schemas. */
export function signatureOf(server: string, tool: JsonObject, withDetails: boolean): string {
  const typeOfRoot = (root: Json | undefined): string =>
    typeOf(root, { root, withComments: withDetails, budget: maxTypes }, 0);
  const { inputSchema, outputSchema } = tool;
  const args = typeOfRoot(inputSchema);
  const returns = outputSchema === undefined ? '' : ` -> { structuredContent: ${typeOfRoot(outputSchema)} }`;
  const call = `tools[${JSON.stringify(server)}][${JSON.stringify(nameOf(tool))}](${args === '{}' ? '' : args})${returns}`;
  const description = descriptionOf(tool);
  const comment = withDetails ? description.slice(0, 4000) : summaryOf(description);
  return visible(comment === '' ? call : `${call} // ${comment}`);
}

/** On one line. */
export function descriptionOf({ description, title }: JsonObject): string {
  const text = description ?? title;
  return typeof text === 'string' ? text.replace(/\s+/g, ' ').trim() : '';
}

function summaryOf(description: string): string {
  const sentence = /^.*?[.!?](?= [A-Z]|$)/.exec(description)?.[0] ?? description;
  return sentence.length > summaryLength ? `${sentence.slice(0, summaryLength)}…` : sentence;
}

function typeOf(schema: Json | undefined, style: Style, depth: number): string {
  if (--style.budget < 0 || !isObject(schema) || depth > maxDepth) return 'unknown';
  const inner = (part: Json | undefined): string => typeOf(part, style, depth + 1);
  const { $ref, type, allOf, items, prefixItems } = schema;
  const choices = schema.anyOf ?? schema.oneOf;

  if (typeof $ref === 'string') return inner($ref.startsWith('#') ? valueAt(style.root, pathOf($ref)) : undefined);
  if (schema.const !== undefined) return JSON.stringify(schema.const);
  if (isArray(schema.enum)) return union(schema.enum.map((value) => JSON.stringify(value)));
  if (isArray(type)) return union(type.map((one) => inner({ ...schema, type: one })));
  if (isObject(schema.properties) && (type ?? 'object') === 'object')
    return objectType(schema, schema.properties, style, depth);
  if (isArray(choices)) return union(choices.map(inner));
  if (isArray(allOf)) return allOf.slice(0, maxChoices).map(inner).join(' & ');
  if (type === 'object')
    return depth === 0 && !schema.additionalProperties ? '{}' : `Record<string, ${inner(schema.additionalProperties)}>`;
  if (type !== 'array') return type === 'integer' ? 'number' : typeof type === 'string' ? type : 'unknown';
  if (isArray(prefixItems)) return `[${prefixItems.slice(0, maxChoices).map(inner).join(', ')}]`;
  const item = inner(items);
  return /^\w+$/.test(item) ? `${item}[]` : `Array<${item}>`;
}

function objectType({ required }: JsonObject, properties: JsonObject, style: Style, depth: number): string {
  const members: string[] = [];
  for (const [name, property] of Object.entries(properties)) {
    if (style.budget <= 0) return `{ ${[...members, '…'].join(', ')} }`;
    const key = /^[A-Za-z_$][\w$]*$/.test(name) ? name : JSON.stringify(name);
    const mark = isArray(required) && required.includes(name) ? '' : '?';
    const comment = style.withComments && isObject(property) ? commentOn(property) : '';
    members.push(`${key}${mark}: ${typeOf(property, style, depth + 1)}${comment}`);
  }
  return members.length === 0 ? '{}' : `{ ${members.join(', ')} }`;
}

function commentOn(property: JsonObject): string {
  const preset = property.default === undefined ? '' : ` Default: ${JSON.stringify(property.default)}`;
  const text = `${descriptionOf(property)}${preset}`.trim().slice(0, 500);
  return text === '' ? '' : ` /* ${text} */`;
}

function union(types: readonly string[]): string {
  const distinct = [...new Set(types)];
  return [...distinct.slice(0, maxChoices), ...(distinct.length > maxChoices ? ['…'] : [])].join(' | ');
}

function pathOf(reference: string): string[] {
  return reference
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
}
