import type { ListedKey } from '../../core/contract/keys';
import { call, unlessGone } from '../api';
import { dateTime } from '../format';
import { Confirm } from './confirm';
import { Name } from './name';
import { Table } from './page';
import { Badge, Empty } from './states';

const ORIGINS = { dashboard: 'in the dashboard', command_line: 'by the operator' };

const WithNote = ({ text, note }: { text: string; note: string | null }) => (
  <span class="with-note">
    <Name text={text} />
    {note && <small class="muted">{note}</small>}
  </span>
);

function Expiry({ expires_at, expired }: ListedKey) {
  if (expired) return <Badge tone="warn" label="Expired" />;
  return <>{expires_at ? dateTime(expires_at) : 'Never'}</>;
}

export function KeyList({ keys, onRevoked }: { keys: ListedKey[]; onRevoked(key: ListedKey): void }) {
  if (keys.length === 0)
    return <Empty title="No keys">Your code needs one to call the API. Make it below.</Empty>;
  const isOnlyScanner = (key: ListedKey) =>
    keys.every((other) => (other === key) === (!other.expired && other.scopes.includes('scan')));
  return (
    <Table
      columns={['Name', 'Scopes', 'Made', 'Expires', 'Action']}
      rows={keys.map((key) => [
        <WithNote key="name" text={key.name} note={key.key_id} />,
        key.scopes.join(', '),
        <WithNote key="made" text={dateTime(key.created_at)} note={key.made_in && ORIGINS[key.made_in]} />,
        <Expiry key="expiry" {...key} />,
        <Confirm
          key={key.key_id}
          label="Revoke"
          question="Revoke this key?"
          ifUnsure="The key may already be refused. Press Revoke again to be sure."
          act={() =>
            call('DELETE', `keys/${key.key_id}`)
              .catch(unlessGone)
              .then(() => () => onRevoked(key))
          }
        >
          <strong>
            <Name text={key.name} />
          </strong>{' '}
          ({key.key_id}) stops working at once, and for good.{' '}
          {isOnlyScanner(key)
            ? 'No other key can scan. To avoid an outage, make a new key and put it to use first.'
            : 'Whatever still uses it is refused.'}
        </Confirm>,
      ])}
    />
  );
}
