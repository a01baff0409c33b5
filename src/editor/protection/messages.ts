import * as z from 'zod/mini';
import { codeSettings, listSettings, serverSettings } from '../../approval/protection';
import type { SettingsChange } from '../../protection/settings';

export type SettingsEdit = Omit<SettingsChange, 'mode'>;

/** A value's range is checked when the change is applied, where the user is told of it. */
const value = z.optional(z.union([z.boolean(), z.number()]));
const texts = z.optional(z.array(z.string().check(z.maxLength(4096))).check(z.maxLength(100)));
const each = (settings: object, schema: z.ZodMiniType): z.core.$ZodShape =>
  Object.fromEntries(Object.keys(settings).map((name) => [name, schema]));

const change = z.strictObject({
  ...each(serverSettings, value),
  add: z.optional(z.strictObject(each(listSettings, texts))),
  remove: texts,
  removeFrom: z.optional(z.enum(Object.keys(listSettings))),
  code: z.optional(z.strictObject(each(codeSettings, value))),
}) as z.ZodMiniType<SettingsEdit>;

export const protectionMessage = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('turnOn'), mode: z.enum(['confine', 'limits']), accepted: z.optional(z.string()) }),
  /** Carries the sentence that was on screen. */
  z.strictObject({ type: z.literal('accept'), accepted: z.string() }),
  z.strictObject({ type: z.literal('turnOff') }),
  z.strictObject({ type: z.literal('change'), change }),
  z.strictObject({ type: z.literal('approveTool'), digest: z.string() }),
  z.strictObject({ type: z.literal('wrap') }),
  z.strictObject({ type: z.literal('restart') }),
]);

export type ProtectionMessage = z.infer<typeof protectionMessage>;
