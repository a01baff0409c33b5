import type { Row } from '../../src/editor/panel/views';

/** An empty part lets every server through. */
export interface Filter {
  readonly text: string;
  readonly status: string;
  readonly client: string;
}

export const noFilter: Filter = { text: '', status: '', client: '' };

/** Keeps the rows that have each word of the text somewhere. */
export function filtered(rows: readonly Row[], { text, status, client }: Filter): Row[] {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  return rows.filter((row) => {
    if (status !== '' && row.status !== status) return false;
    if (client !== '' && !row.sources.some(({ clients }) => clients.includes(client))) return false;
    const origins = row.sources.flatMap(({ clients, scope, location }) => [...clients, scope, location?.label]);
    const searched = [row.name, row.launch, row.worst?.message, ...row.tags, ...origins].join('\n').toLowerCase();
    return words.every((word) => searched.includes(word));
  });
}
