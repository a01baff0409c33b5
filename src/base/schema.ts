import * as z from 'zod/mini';

/** An object in stored data. Fields that a later version added pass through, though its type does not show them. */
export function stored<Shape extends z.core.$ZodShape>(shape: Shape): z.ZodMiniObject<Shape> {
  return z.looseObject(shape);
}

/** Empty if it is left out. */
export function listOf<Item extends z.ZodMiniType>(
  item: Item,
): z.ZodMiniDefault<z.ZodMiniReadonly<z.ZodMiniArray<Item>>> {
  return z._default(z.readonly(z.array(item)), []);
}

export const text = z.string();
export const optionalText = z.optional(text);
export const optionalFlag = z.optional(z.boolean());

/** One of a set of words to which a later version may add. */
export function word<Known extends string>(): z.ZodMiniType<Known> {
  return z.custom<Known>((value) => typeof value === 'string');
}
