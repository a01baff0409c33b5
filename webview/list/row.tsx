import type { VNode } from 'preact';
import type { Row } from '../../src/editor/panel/views';
import { Icon } from '../controls';
import { go } from '../host';
import { clientsOf, FileLink, FindingLine, statuses, Text } from '../parts';

export function ServerRow({ row, isStart }: { row: Row; isStart: boolean }): VNode {
  const { id, name, status, sources, tags, worst, enforcement } = row;
  const scopes = [...new Set(sources.map(({ scope }) => scope))].join(', ');
  return (
    <li class="row">
      <Icon name={statuses[status].icon} tone={statuses[status].tone} />
      <button
        type="button"
        class="row-title"
        data-start={isStart ? '' : undefined}
        onClick={() => go({ page: 'server', id })}
      >
        <span class="row-name">
          <Text text={name} />
        </span>{' '}
        <span class="row-status">{statuses[status].label}</span>
      </button>
      <div class="row-facts">
        <span>
          {clientsOf(sources)} · {scopes}
        </span>
        {sources.map(({ id, location }) => location && <FileLink key={id} location={location} />)}
      </div>
      <div class="row-facts">
        {enforcement.map(({ how, blocks }) => (
          <span key={how} class="with-icon">
            <Icon name={blocks ? 'shield' : 'eye'} />
            {blocks ? `enforced ${how}` : how}
          </span>
        ))}
        {tags.map((tag) => (
          <span key={tag} class="tag">
            {tag}
          </span>
        ))}
      </div>
      {worst && (
        <div class="row-finding">
          <FindingLine {...worst} />
        </div>
      )}
    </li>
  );
}
