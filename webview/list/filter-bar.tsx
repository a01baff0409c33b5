import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Row } from '../../src/editor/panel/views';
import { IconButton } from '../controls';
import { statuses } from '../parts';
import type { Filter } from './filter';

interface Props {
  readonly rows: readonly Row[];
  readonly filter: Filter;
  readonly onChange: (filter: Filter) => void;
}

export function FilterBar({ rows, filter, onChange }: Props): VNode {
  const isNarrowed = filter.status !== '' || filter.client !== '';
  const [isOpen, setOpen] = useState(isNarrowed);
  const clients = new Set(rows.flatMap(({ sources }) => sources.flatMap((source) => source.clients)));
  if (filter.client !== '') clients.add(filter.client);
  const set = (part: keyof Filter) => (event: Event) =>
    onChange({ ...filter, [part]: (event.target as HTMLInputElement).value });
  const toggle = (): void => {
    // A choice that cannot be seen must not hide servers.
    if (isOpen) onChange({ ...filter, status: '', client: '' });
    setOpen(!isOpen);
  };
  return (
    <search class="filter-bar">
      <div class="filter-box">
        <input
          type="text"
          aria-label="Filter servers"
          placeholder="Filter servers"
          value={filter.text}
          onInput={set('text')}
        />
        <IconButton
          icon={isNarrowed ? 'filter-filled' : 'filter'}
          label="Filter by status and client"
          aria-expanded={isOpen}
          onClick={toggle}
        />
      </div>
      {isOpen && (
        <div class="filter-choices">
          <select aria-label="Status" value={filter.status} onChange={set('status')}>
            <option value="">Any status</option>
            {Object.entries(statuses).map(([status, { label }]) => (
              <option key={status} value={status}>
                {label}
              </option>
            ))}
          </select>
          <select aria-label="Client" value={filter.client} onChange={set('client')}>
            <option value="">Any client</option>
            {[...clients].sort().map((client) => (
              <option key={client}>{client}</option>
            ))}
          </select>
        </div>
      )}
    </search>
  );
}
