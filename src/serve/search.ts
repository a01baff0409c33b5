import { messageOf } from '../base/errors';
import type { JsonObject } from '../base/json';
import { counted, visible } from '../base/visible';
import { nameOf } from '../protection/relay/pins';
import type { Services } from './execution';
import { howToOffer, isCallable, noSuchServer, strictestLimits, type Offer } from './offers';
import { descriptionOf, signatureOf } from './signature';

export interface Search {
  readonly query?: string;
  readonly server?: string;
  readonly details?: boolean;
  readonly limit?: number;
}

export const defaultLimit = 30;
const maxAnswerLength = 64 * 1024;
const listSeconds = 15;

/** Lists the tools that a program could call right now, best match first. */
export async function searchTools(services: Services, search: Search): Promise<string> {
  const { query = '', server, details = false, limit = defaultLimit } = search;
  const offers = services.offers.all();
  if (offers.length === 0) return `No server is offered. ${howToOffer}`;
  const chosen = offers.filter(({ key }) => key === (server ?? key));
  if (server !== undefined && chosen.length === 0) throw noSuchServer(server, offers);

  const scoreOf = scorer(query);
  const notes: string[] = [];
  const lists = chosen
    // The pins tell which servers need not even be started.
    .filter((offer) => offer.protection.pinned.tools.some((tool) => scoreOf(offer, tool) > 0))
    .map(async (offer) => {
      try {
        return (await liveTools(services, offer)).map((tool) => ({ offer, tool, score: scoreOf(offer, tool) }));
      } catch (error) {
        notes.push(`"${visible(offer.key)}" is not available: ${messageOf(error)}`);
        return [];
      }
    });
  const found = (await Promise.all(lists)).flat().filter(({ score }) => score > 0);

  const lines: string[] = [];
  let room = maxAnswerLength;
  for (const { offer, tool } of found.sort((a, b) => b.score - a.score).slice(0, limit)) {
    if (room <= 0) break;
    const line = signatureOf(offer.key, tool, details).slice(0, maxAnswerLength);
    room -= line.length;
    lines.push(line);
  }
  if (found.length === 0) lines.push('No tool matches.');
  if (found.length > lines.length)
    lines.push(`${found.length - lines.length} more match. Narrow the query, or name a server.`);
  return [...lines, '', ...notes, summaryOf(offers)].join('\n');
}

/** Asked of the server through its pins, so that a withheld tool is not shown. */
async function liveTools({ sessions }: Services, offer: Offer): Promise<JsonObject[]> {
  const signal = AbortSignal.timeout(listSeconds * 1000);
  const late = new Promise<never>((_resolve, reject) => {
    signal.addEventListener('abort', () => reject(new Error(`it gave no answer in ${listSeconds} s.`)));
  });
  return Promise.race([late, sessions.sessionOf(offer).then((session) => session.listTools(signal))]);
}

function scorer(query: string): (offer: Offer, tool: JsonObject) => number {
  const whole = query.trim().toLowerCase();
  // Without a plural's ending, so that "files" finds read_file.
  const words = (whole.match(/[\p{L}\p{N}]+/gu) ?? []).map((word) => word.replace(/(?<=...)s$/, ''));
  return ({ key }, tool) => {
    if (words.length === 0) return 1;
    const name = nameOf(tool).toLowerCase();
    const hits = (text: string): number => words.filter((word) => text.includes(word)).length;
    return (
      (name === whole ? 100 : 0) +
      4 * hits(name) +
      2 * hits(key.toLowerCase()) +
      hits(descriptionOf(tool).toLowerCase())
    );
  };
}

function summaryOf(offers: readonly Offer[]): string {
  const { timeoutSeconds, memoryMb, maxCalls, fetch } = strictestLimits(offers);
  const servers = offers.filter(isCallable).map(({ key }) => visible(JSON.stringify(key)));
  const network = fetch ? 'fetch reaches the hosts that every server allows' : 'no fetch';
  return `Servers: ${servers.join(', ') || 'none'}. Each program: ${timeoutSeconds} s, ${memoryMb} MB, ${counted(maxCalls, 'tool call')}, ${network}.`;
}
