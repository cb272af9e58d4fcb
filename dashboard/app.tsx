import { useLayoutEffect, useState } from 'preact/hooks';
import type { SignedInAccount } from '../core/contract/dashboard';
import { tokenInLink } from '../core/contract/sign-in';
import { call, SIGNED_OUT_EVENT, setCurrentAccount } from './api';
import { Async } from './components/states';
import { useFragment, useLoaded, useWindowEvent } from './hooks';
import { lastAccount, rememberAccount } from './last-account';
import { forgetSecrets } from './new-secrets';
import { ProviderAnswer, refusalIn, SignedOut, SignIn, SignInLayout } from './pages/sign-in';
import { AccountContext } from './session';
import { Shell } from './shell';
import { isUnsent } from './uploads/job';
import { adoptJobs, jobStore } from './uploads/jobs';

let shownAccountId: string | undefined;

async function readAccount(): Promise<SignedInAccount> {
  const account = await call<SignedInAccount>('GET', 'account');
  if (shownAccountId !== account.account_id) {
    forgetSecrets();
    adoptJobs();
  }
  shownAccountId = account.account_id;
  setCurrentAccount(account.account_id);
  rememberAccount(account.account_id);
  return account;
}

function Session({ fragment }: { fragment: string }) {
  const account = useLoaded(readAccount, () => 60_000);
  const refusal = refusalIn(account.error);
  // Any request can be the one that finds the session ended. Another tab may start the next.
  useWindowEvent(SIGNED_OUT_EVENT, () => refusal || account.reload());
  useWindowEvent('focus', () => refusal && account.reload());

  if (refusal)
    return (
      <SignedOut refusal={refusal} accountId={shownAccountId ?? lastAccount()} onReturn={account.reload} />
    );
  if (!account.data)
    return (
      <SignInLayout title="Dashboard">
        <Async loaded={account}>{() => null}</Async>
      </SignInLayout>
    );
  return (
    <AccountContext value={account.data}>
      <Shell account={account.data} fragment={fragment} />
    </AccountContext>
  );
}

export function App() {
  const fragment = useFragment();
  const [answer, setAnswer] = useState(/[?&]state=/.test(location.search) ? location.search : '');
  // A code has no place in the history, or in a copied address.
  useLayoutEffect(() => void (answer && history.replaceState(null, '', location.pathname)), []);
  useWindowEvent('beforeunload', (event) => jobStore.get().some(isUnsent) && event.preventDefault());

  const token = tokenInLink(fragment);
  if (token === undefined && !answer) return <Session fragment={fragment} />;
  setCurrentAccount(undefined);
  if (token !== undefined) return <SignIn key={token} token={token} onSignedIn={() => setAnswer('')} />;
  return <ProviderAnswer query={answer} onSignedIn={() => setAnswer('')} />;
}
