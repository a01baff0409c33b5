import { setMaxListeners } from 'node:events';
import { UserError } from '../base/errors';
import { isObject, itemsAt, valueAt, type JsonObject } from '../base/json';
import { counted, visible } from '../base/visible';
import { connectAllowed, Refusal, refusalOfName } from '../protection/network/allowlist';
import { nameOf } from '../protection/relay/pins';
import { fetchFor, type Connect } from './fetch';
import type { RequestKind } from './isolate/messages';
import type { IsolatePool, ScriptResult } from './isolate/pool';
import { isCallable, noSuchServer, strictestLimits, type Offer, type Offers } from './offers';
import type { Sessions } from './sessions';

export interface Services {
  readonly offers: Offers;
  readonly sessions: Sessions;
  readonly isolates: IsolatePool;
}

/** Runs one program against the servers that are offered as it starts, under the strictest of their limits. */
export async function runCode(services: Services, code: string, cancelled: AbortSignal): Promise<ScriptResult> {
  const offers = services.offers.all();
  const { timeoutSeconds, memoryMb, maxCalls } = strictestLimits(offers);
  const ending = new AbortController();
  const { signal } = ending;
  setMaxListeners(0, signal);
  const stop = (reason: string): void => ending.abort(new UserError(reason));
  const cancel = (): void => stop('The program was cancelled.');
  const made = { tool: 0, fetch: 0 };

  async function answer(kind: RequestKind, payload: unknown): Promise<unknown> {
    if (++made[kind] > maxCalls) stop(`The program was stopped at its limit of ${counted(maxCalls, `${kind} call`)}.`);
    signal.throwIfAborted();
    const request = isObject(payload) ? payload : {};
    if (kind === 'tool') return callTool(services, offers, request, signal);
    return fetchFor(request, connector(services, offers), signal);
  }

  const timeUp = `The program was stopped at its time limit of ${timeoutSeconds} s.`;
  const timer = setTimeout(stop, timeoutSeconds * 1000, timeUp);
  if (cancelled.aborted) cancel();
  cancelled.addEventListener('abort', cancel);
  try {
    const catalog = offers.filter(isCallable).map((offer) => [offer.key, toolNames(offer)] as const);
    return await services.isolates.run({ code, catalog, memoryMb, signal, answer });
  } finally {
    clearTimeout(timer);
    stop('The program has ended.');
  }
}

async function callTool(
  { sessions }: Services,
  offers: readonly Offer[],
  request: JsonObject,
  signal: AbortSignal,
): Promise<JsonObject> {
  const { server, tool, args = {} } = request;
  if (typeof server !== 'string' || typeof tool !== 'string')
    throw new UserError('A call must name a server and a tool.');
  const offer = offers.find(({ key }) => key === server);
  if (!offer) throw noSuchServer(server, offers);
  const label = `${visible(server)}/${visible(tool)}`;
  if (!isObject(args)) throw new UserError(`${label} takes its arguments as one object.`);
  if (isCallable(offer) && !toolNames(offer).includes(tool))
    throw new UserError(`${label} does not exist, or is withheld until the user approves it. See search_tools.`);

  const result = await (await sessions.sessionOf(offer)).callTool(tool, args, signal);
  // Thrown, so that a chain of calls cannot go on with an error message for its data.
  if (result.isError === true) throw new UserError(`${label} failed: ${textOf(result)}`);
  if ((result.resultType ?? 'complete') !== 'complete')
    throw new UserError(`${label} asks for input from the user, which a program cannot give.`);
  return result;
}

/** What a program has read from one server must not leave by another's hosts, so each must allow the connection. */
function connector({ offers, sessions }: Services, atStart: readonly Offer[]): Connect {
  return async (host, port) => {
    const now = offers.all();
    const all = [...now, ...atStart];
    const [first] = now;
    if (!first || !strictestLimits(now).fetch || !strictestLimits(atStart).fetch)
      throw new UserError('fetch is off. It works only if the user turns it on for every offered server.');
    const refusals = all.flatMap((offer) => {
      const notice = refusalOfName(offer.protection, host, port);
      return notice ? [{ offer, notice }] : [];
    });
    for (const { offer, notice } of refusals) sessions.notifierOf(offer)(notice);
    const [refusal] = refusals;
    if (refusal)
      throw new UserError(`${refusal.notice.message} It is not allowed for "${visible(refusal.offer.key)}".`);
    return connectAllowed(first.protection, host, port).catch((error: unknown) => {
      if (error instanceof Refusal) sessions.notifierOf(first)(error.notice);
      throw error;
    });
  };
}

function toolNames({ protection }: Offer): string[] {
  return [...new Set(protection.pinned.tools.map(nameOf))];
}

function textOf({ content }: JsonObject): string {
  const texts = itemsAt(content).map((part) => valueAt(part, ['text']));
  return texts.filter((text) => typeof text === 'string').join('\n');
}
