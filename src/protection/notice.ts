import type { JsonObject } from '../base/json';

export type Access = 'read' | 'write';

/** Something that protection stopped. A notice informs the user and never grants anything. */
export type Notice =
  | { readonly kind: 'host'; readonly host: string; readonly message: string }
  /** 0.1.0 noted no port. */
  | { readonly kind: 'localhost'; readonly port?: number; readonly message: string }
  | { readonly kind: 'file'; readonly path: string; readonly access: Access; readonly message: string }
  | { readonly kind: 'address' | 'limit'; readonly message: string }
  | { readonly kind: 'tool'; readonly tool: JsonObject; readonly message: string }
  | { readonly kind: 'instructions'; readonly instructions: string; readonly message: string };

export interface Notify {
  (notice: Notice): void;
  /** Takes back the notices that no longer hold, where they are kept. */
  withdraw?: (isOver: (notice: Notice) => boolean) => void;
}
