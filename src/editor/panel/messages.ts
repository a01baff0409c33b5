// What the webview may ask of the extension.
import * as z from 'zod/mini';

const text = z.string();
const texts = z.array(text);

const route = z.discriminatedUnion('page', [
  z.strictObject({ page: z.enum(['list', 'review', 'setup', 'next']) }),
  z.strictObject({ page: z.literal('server'), id: text, atSettings: z.optional(z.boolean()) }),
  z.strictObject({
    page: z.literal('import'),
    target: z.optional(text),
    chosen: z.optional(texts),
    copied: z.optional(texts),
  }),
]);

const lockMessage = z.discriminatedUnion('action', [
  z.strictObject({ action: z.literal('look') }),
  z.strictObject({ action: z.literal('take'), digest: text }),
  z.strictObject({ action: z.enum(['follow', 'launcher']), on: z.boolean() }),
]);

/** These name the versions that were on screen. */
const serverMessage = z.discriminatedUnion('type', [
  z.strictObject({ type: z.enum(['approveTogether', 'reuse']), versions: texts }),
  z.strictObject({ type: z.literal('approve'), version: text, keepBoth: z.boolean() }),
  z.strictObject({ type: z.literal('deny'), version: text, scope: z.enum(['change', 'server']) }),
  z.strictObject({ type: z.enum(['reset', 'copy']), version: text }),
  z.strictObject({ type: z.literal('holdScripts'), version: text, changes: z.enum(['all', 'pulled', 'none']) }),
  z.strictObject({ type: z.literal('dismiss'), version: text, rule: text, place: text, reason: text }),
  z.strictObject({ type: z.literal('serverAction'), version: text, id: text, action: text }),
  z.strictObject({ type: z.literal('lock'), version: text, id: text, message: lockMessage }),
  z.strictObject({ type: z.literal('protection'), version: text, id: text, message: z.unknown() }),
]);

const message = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('ready') }),
  z.strictObject({ type: z.literal('go'), route }),
  z.strictObject({ type: z.literal('open'), file: text, line: z.int().check(z.positive()) }),
  z.strictObject({ type: z.literal('banner'), id: text }),
  z.strictObject({ type: z.literal('setUp'), chosen: texts }),
  z.strictObject({ type: z.literal('import'), version: text }),
  z.strictObject({ type: z.literal('reveal'), version: text, on: z.boolean() }),
  serverMessage,
]);

/** `next` is the next server that needs a decision. */
export type Route = z.infer<typeof route>;
export type Message = z.infer<typeof message>;
export type LockMessage = z.infer<typeof lockMessage>;
export type ServerMessage = z.infer<typeof serverMessage>;

/** Throws on anything but a message of ours. */
export function parseMessage(raw: unknown): Message {
  const { data } = message.safeParse(raw);
  if (!data) throw new Error('The panel sent a message that is not valid. Reload the window.');
  return data;
}
