import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { SignedInAccount } from '../../core/contract/dashboard';
import { HEADERS } from '../../core/contract/headers';
import type { ListedKey } from '../../core/contract/keys';
import { BASE_URL, call, type RequestError } from '../api';
import { Confirm } from '../components/confirm';
import { CopyField } from '../components/copy-field';
import { KeyList } from '../components/key-list';
import { Members } from '../components/members';
import { Name } from '../components/name';
import { NewKeyForm } from '../components/new-key-form';
import { Card, DescriptionList, Heading } from '../components/page';
import { reveal } from '../components/reports';
import { Async, Notice } from '../components/states';
import { useLoaded, whileShown } from '../hooks';
import { type NewSecrets, newSecrets } from '../new-secrets';
import { shellWord } from '../shell-word';

const curlLine = (apiKey: string): string =>
  `echo hello | curl -H "${HEADERS.apiKey}: ${apiKey}" -F 'file=@-;filename=hello.txt' ${shellWord(`${BASE_URL}/v1/scan`)}`;

const ShownOnce = ({
  name,
  secret,
  hide,
  children,
}: {
  name: string;
  secret: string;
  hide(): void;
  children?: ComponentChildren;
}) => (
  <div class="stack" ref={reveal}>
    <Notice tone="plain" title={`Copy the new ${name} now`}>
      <p>{children ?? 'It'} is not shown again once you hide it, or close this tab.</p>
      <button type="button" onClick={hide}>
        Hide it
      </button>
    </Notice>
    <CopyField name={name} text={secret} />
  </div>
);

const TryTheApi = ({ apiKey }: { apiKey?: string }) => (
  <Card title="Try the API">
    <p class="muted">
      {apiKey ? (
        'This line holds your new key.'
      ) : (
        <>
          This line takes your key from <code>SCANGATE_API_KEY</code>.
        </>
      )}{' '}
      It scans one word.
    </p>
    <CopyField name="curl line" text={curlLine(apiKey ?? '$SCANGATE_API_KEY')} />
  </Card>
);

function ApiKeys() {
  const keys = useLoaded(() => call<ListedKey[]>('GET', 'keys'), whileShown);
  const shown = newSecrets.use().keys;
  const [revoked, setRevoked] = useState<ListedKey[]>([]);
  const isLive = ({ key_id }: ListedKey) => !revoked.some((key) => key.key_id === key_id);
  const hide = ({ key_id }: ListedKey) =>
    newSecrets.set((all) => ({ ...all, keys: all.keys.filter((key) => key.key_id !== key_id) }));
  function onRevoked(key: ListedKey): void {
    setRevoked((earlier) => [key, ...earlier]);
    hide(key);
    keys.reload();
  }
  return (
    <>
      <Card title="API keys">
        <p class="muted">
          To replace a key without an outage, make a new one, put it to use, and then revoke the old one. Only
          a key's hash is stored, so a lost key cannot be shown again.
        </p>
        {revoked[0] && (
          <Notice tone="plain" title="The key is revoked">
            “<Name text={revoked[0].name} />” no longer works.
          </Notice>
        )}
        <Async loaded={keys}>{(all) => <KeyList keys={all.filter(isLive)} onRevoked={onRevoked} />}</Async>
      </Card>
      <Card title="New key">
        <NewKeyForm onAttempt={keys.reload} />
        {shown.map((key) => (
          <ShownOnce key={key.key_id} name="API key" secret={key.api_key} hide={() => hide(key)}>
            “<Name text={key.name} />”
          </ShownOnce>
        ))}
      </Card>
      <TryTheApi apiKey={shown.find(({ scopes }) => scopes.includes('scan'))?.api_key} />
    </>
  );
}

function WebhookSecret() {
  const { webhook } = newSecrets.use();
  const show = (shown: NewSecrets['webhook']) => newSecrets.set((all) => ({ ...all, webhook: shown }));
  async function rotate(): Promise<void> {
    show(
      await call<{ secret: string }>('POST', 'webhook-secret').catch((error: RequestError) => {
        if (error.mayHaveActed && webhook) show({ ...webhook, isInDoubt: true });
        throw error;
      }),
    );
  }
  const action = (
    <Confirm
      label="Rotate secret"
      question="Rotate the webhook secret?"
      ifUnsure="If it was rotated, the secret that your receiver has stops signing in 24 hours. Rotate again to get one that you can copy."
      act={rotate}
    >
      Deliveries are signed with both secrets for 24 hours. After that, your receiver needs the new one.
    </Confirm>
  );
  return (
    <Card title="Webhook secret" action={action}>
      <p class="muted">Signs every delivery, as Standard Webhooks prescribes.</p>
      {webhook?.isInDoubt && (
        <p class="caution">This secret may have been replaced since. It would then sign for 24 more hours.</p>
      )}
      {webhook && (
        <ShownOnce
          key={webhook.secret}
          name="webhook secret"
          secret={webhook.secret}
          hide={() => show(undefined)}
        />
      )}
    </Card>
  );
}

export const SettingsPage = ({ account }: { account: SignedInAccount }) => (
  <>
    <Heading title="Settings">The credentials that your code uses, and who may sign in.</Heading>
    <ApiKeys />
    <WebhookSecret />
    <Members />
    <Card title="Account">
      <DescriptionList
        items={{
          Name: <Name text={account.name} />,
          Id: <span class="mono">{account.account_id}</span>,
          'Base URL': <span class="mono">{BASE_URL}</span>,
        }}
      />
    </Card>
  </>
);
