// What passes between the server's thread and an isolate's worker. Values cross as JSON text and nothing else.

/** Fixed bounds, besides the limits that the user sets. */
export const bounds = {
  codeBytes: 256 * 1024,
  resultBytes: 256 * 1024,
  consoleBytes: 64 * 1024,
  errorLength: 4000,
  /** The arguments of one tool call, or one `fetch` request. */
  requestBytes: 4 * 1024 * 1024,
  responseBytes: 8 * 1024 * 1024,
  /** Further ones wait inside the isolate, where they count against its memory. */
  openRequests: 8,
  timers: 10_000,
  programs: 8,
} as const;

export type RequestKind = 'tool' | 'fetch';

export interface WorkerSetup {
  readonly engine: WebAssembly.Module;
  readonly memoryMb: number;
}

export interface Script {
  readonly code: string;
  /** Each server's name with its tools' names. */
  readonly catalog: readonly (readonly [string, readonly string[]])[];
}

/** `text` is the value, or the error's message. */
export interface Outcome {
  readonly ok: boolean;
  readonly text: string;
}

export type ToWorker =
  | { readonly type: 'run'; readonly program: Script }
  | { readonly type: 'reply'; readonly id: number; readonly outcome: Outcome };

export type FromWorker =
  | { readonly type: 'request'; readonly id: number; readonly kind: RequestKind; readonly json: string }
  | { readonly type: 'log'; readonly line: string }
  | { readonly type: 'end'; readonly outcome: Outcome; readonly isReusable: boolean };

export function sizeOf(bytes: number): string {
  return bytes >= 2 ** 20 ? `${Math.ceil((10 * bytes) / 2 ** 20) / 10} MB` : `${Math.ceil(bytes / 1024)} KB`;
}

/** The complaint, if `text` is larger than `maxBytes`. */
export function excessOf(what: string, text: string, maxBytes: number): string | undefined {
  const bytes = Buffer.byteLength(text);
  return bytes > maxBytes ? `${what} of ${sizeOf(bytes)} is past the limit of ${sizeOf(maxBytes)}.` : undefined;
}
