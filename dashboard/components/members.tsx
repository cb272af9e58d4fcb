import { useState } from 'preact/hooks';
import { type ListedMember, ROLE_MEANINGS, ROLES, type Role } from '../../core/contract/members';
import { useAction } from '../actions';
import { call, unlessGone } from '../api';
import { dateTime } from '../format';
import { useLoaded, whileShown } from '../hooks';
import { queryString } from '../scan-filters';
import { Confirm } from './confirm';
import { Name } from './name';
import { Card, Table } from './page';
import { ReportNotice } from './reports';
import { Async } from './states';

export function Members() {
  const members = useLoaded(() => call<ListedMember[]>('GET', 'members'), whileShown);
  const [email, setEmail] = useState('');
  const [role, setRole] = useState<Role>('reviewer');
  const save = useAction(
    () =>
      call('POST', 'members', { email, role })
        .then(() => setEmail(''))
        .finally(members.reload),
    {
      name: 'Save member',
      ifUnsure: 'It is safe to try again.',
    },
  );
  const remove = (member: ListedMember) =>
    call('DELETE', `members?${queryString({ email: member.email })}`)
      .catch(unlessGone)
      .finally(members.reload);
  const rowOf = (member: ListedMember) => [
    <Name key="address" text={member.email} />,
    member.role,
    dateTime(member.added_at),
    <Confirm key={member.email} label="Remove" question="Remove this member?" act={() => remove(member)}>
      <Name text={member.email} /> is signed out at once. Keys that they made keep working.
    </Confirm>,
  ];
  return (
    <Card title="Members">
      <p class="muted">
        A member signs in through your team's provider, or by a link from the operator. To change a role, save
        the address again.
      </p>
      <Async loaded={members}>
        {(all) =>
          all.length > 0 && <Table columns={['Address', 'Role', 'Added', 'Action']} rows={all.map(rowOf)} />
        }
      </Async>
      <form
        class="stack"
        onSubmit={(event) => {
          event.preventDefault();
          save.run();
        }}
      >
        <div class="fields">
          <label>
            E-mail address
            <input
              required
              inputMode="email"
              autocomplete="off"
              value={email}
              onInput={({ currentTarget }) => setEmail(currentTarget.value)}
            />
          </label>
          <label>
            Role
            <select value={role} onChange={({ currentTarget }) => setRole(currentTarget.value as Role)}>
              {ROLES.map((each) => (
                <option key={each} value={each}>
                  {each}: {ROLE_MEANINGS[each].toLowerCase()}
                </option>
              ))}
            </select>
          </label>
        </div>
        <ReportNotice report={save.report} />
        <div class="row">
          <button type="submit" class="primary" aria-disabled={save.isBusy}>
            Save member
          </button>
        </div>
      </form>
    </Card>
  );
}
