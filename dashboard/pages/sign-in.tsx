import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { LinkPreview } from '../../core/contract/dashboard';
import type { SignInRefusalBody } from '../../core/contract/sign-in';
import { useAction } from '../actions';
import { call, type RequestError, setCurrentAccount } from '../api';
import { HowToSignIn } from '../components/how-to-sign-in';
import { Name } from '../components/name';
import { Brand, Heading } from '../components/page';
import { LeftReports, ReportNotice } from '../components/reports';
import { Async, Notice } from '../components/states';
import { dateTime, pluralize, shortList } from '../format';
import { useLoaded } from '../hooks';
import { lastAccount } from '../last-account';
import { providerUrl } from '../session';
import { isUnsent, nameOf } from '../uploads/job';
import { jobStore } from '../uploads/jobs';

export const refusalIn = (error: RequestError | undefined): SignInRefusalBody | undefined =>
  error?.status === 401 ? (error.body as SignInRefusalBody) : undefined;

function UnsentFiles() {
  const unsent = jobStore.use().filter(isUnsent);
  if (unsent.length === 0) return null;
  return (
    <Notice tone="warn" title={`${pluralize(unsent.length, 'file')} not sent`}>
      <p>
        <Name text={shortList(unsent.map(nameOf), 10)} />
      </p>
      <p>Keep this tab open. You can send them once you have signed in, here or in another tab.</p>
    </Notice>
  );
}

export const SignInLayout = ({ title, children }: { title: string; children: ComponentChildren }) => (
  <main class="sign-in">
    <Brand />
    <div class="card">
      <Heading title={title} />
      {children}
    </div>
    <UnsentFiles />
    <LeftReports />
  </main>
);

const AccountDisabled = ({ accountId }: { accountId?: string }) => (
  <SignInLayout title="This account is disabled">
    <p>Nobody can sign in to it, and its API keys are refused, until the operator enables it again.</p>
    <HowToSignIn accountId={accountId} isDisabled />
  </SignInLayout>
);

function ProviderButton({ accountId, asksAgain }: { accountId?: string; asksAgain?: boolean }) {
  const going = useAction(
    async () => {
      const url = await providerUrl(accountId, asksAgain);
      // Leaving this tab would drop its files.
      if (jobStore.get().some(isUnsent)) window.open(url, '_blank', 'noopener');
      else location.assign(url);
    },
    { name: 'Sign in' },
  );
  return (
    <>
      <button type="button" class="primary" aria-disabled={going.isBusy} onClick={going.run}>
        Sign in with your team's login
      </button>
      <ReportNotice report={going.report} />
    </>
  );
}

/** `accountId` is the account that this browser last showed. */
export function SignedOut({
  refusal,
  accountId,
  onReturn,
}: {
  refusal: SignInRefusalBody;
  accountId?: string;
  onReturn(): void;
}) {
  const { problem, error, has_provider, account_id = accountId } = refusal;
  const hasUnsent = jobStore.use().some(isUnsent);
  function enter(): void {
    setCurrentAccount(undefined);
    onReturn();
  }
  if (problem === 'disabled') return <AccountDisabled accountId={account_id} />;
  return (
    <SignInLayout title="You are signed out">
      {problem !== 'no_session' && <p>{error}.</p>}
      {(problem === 'other_account' || hasUnsent) && (
        <button type="button" onClick={enter}>
          {problem === 'other_account' ? 'Open that account' : 'I have signed in'}
        </button>
      )}
      {has_provider && <ProviderButton accountId={account_id} />}
      <HowToSignIn accountId={account_id} />
      <p class="muted">An API key cannot sign in, so a leaked key cannot make another.</p>
    </SignInLayout>
  );
}

/** `query` is what the provider sent the browser back with. */
export function ProviderAnswer({ query, onSignedIn }: { query: string; onSignedIn(): void }) {
  const session = useLoaded(() => call('POST', 'provider-session', { query }).then(onSignedIn));
  const refusal = refusalIn(session.error);
  if (refusal?.problem === 'disabled') return <AccountDisabled accountId={refusal.account_id} />;
  if (!session.error)
    return (
      <SignInLayout title="Sign in">
        <Async loaded={session}>{() => null}</Async>
      </SignInLayout>
    );
  return (
    <SignInLayout title="You are not signed in">
      <p>{session.error.message}.</p>
      <ProviderButton accountId={lastAccount()} asksAgain />
    </SignInLayout>
  );
}

function DeadLink({ refusal }: { refusal: SignInRefusalBody }) {
  if (refusal.problem === 'disabled') return <AccountDisabled accountId={refusal.account_id} />;
  const isIncomplete = refusal.problem === 'link_incomplete';
  return (
    <SignInLayout title={isIncomplete ? 'This link is incomplete' : 'This link no longer works'}>
      <p>
        {refusal.error}.
        {isIncomplete && ' Copy all of it into the address bar: it may go on in the next line.'}
      </p>
      <HowToSignIn accountId={refusal.account_id} />
      <a href="#/">Already signed in? Open the dashboard</a>
    </SignInLayout>
  );
}

export function SignIn({ token, onSignedIn }: { token: string; onSignedIn(): void }) {
  const [lateRefusal, setLateRefusal] = useState<SignInRefusalBody>();
  async function enter(): Promise<void> {
    await call('POST', 'session', { token }).catch((error: RequestError) => {
      setLateRefusal(refusalIn(error));
      throw error;
    });
    onSignedIn();
    location.replace('#/');
  }
  const entering = useAction(enter, { name: 'Sign in' });
  const link = useLoaded(async () => {
    const preview = await call<LinkPreview>('POST', 'link', { token });
    if (preview.needs_click) return preview;
    await enter();
    return undefined;
  });

  const refusal = lateRefusal ?? refusalIn(link.error);
  if (refusal) return <DeadLink refusal={refusal} />;
  return (
    <SignInLayout title="Sign in">
      <Async loaded={link}>
        {(preview) =>
          preview && (
            <>
              <p>
                This link works once, until {dateTime(preview.expires_at)}. It signs you in to{' '}
                <strong>
                  <Name text={preview.account_name} />
                </strong>
                .
              </p>
              <ReportNotice report={entering.report} />
              <button type="button" class="primary" aria-disabled={entering.isBusy} onClick={entering.run}>
                Sign in
              </button>
            </>
          )
        }
      </Async>
    </SignInLayout>
  );
}
