import { ChartColumn, Inbox, List, LogOut, ScanLine, Settings } from 'lucide-preact';
import { useLayoutEffect } from 'preact/hooks';
import type { HeldScans, SignedInAccount } from '../core/contract/dashboard';
import { GUARD_ACCOUNT_ID } from '../core/contract/guard';
import { useAction } from './actions';
import { call, SIGNED_OUT_EVENT } from './api';
import { Confirm } from './components/confirm';
import { Brand } from './components/page';
import { LeftReports, ReportNotice } from './components/reports';
import { Notice } from './components/states';
import { pluralize, withoutReordering } from './format';
import { backOff, useLoaded, useWindowEvent } from './hooks';
import { forgetSecrets, newSecrets } from './new-secrets';
import { NewScanPage } from './pages/new-scan';
import { ScanPage } from './pages/scan';
import { ScansPage } from './pages/scans';
import { SettingsPage } from './pages/settings';
import { UnmeteredPage, UsagePage } from './pages/usage';
import { ReviewFilePage } from './review/file-page';
import { QueuePage } from './review/queue-page';
import { providerUrl, useMay } from './session';
import { forgetChoices } from './uploads/choices';
import { isUnsent } from './uploads/job';
import { jobStore, pauseJobs } from './uploads/jobs';

const SECTIONS = [
  { path: '', label: 'Scan', Icon: ScanLine, need: 'scan' },
  { path: 'review', label: 'Review', Icon: Inbox },
  { path: 'scans', label: 'Scans', Icon: List },
  { path: 'usage', label: 'Usage', Icon: ChartColumn },
  { path: 'settings', label: 'Settings', Icon: Settings, need: 'manage' },
] as const;

async function endSession() {
  await call('DELETE', 'session');
  return () => {
    pauseJobs();
    jobStore.set(() => []);
    forgetChoices();
    forgetSecrets();
    dispatchEvent(new Event(SIGNED_OUT_EVENT));
  };
}

export function Shell({ account, fragment }: { account: SignedInAccount; fragment: string }) {
  const unsent = jobStore.use().filter(isUnsent).length;
  const secrets = newSecrets.use();
  const may = { scan: useMay('scan'), manage: useMay('manage'), review: useMay('review') };
  const signOut = useAction(endSession, {
    name: 'Sign out',
    ifUnsure: 'You may still be signed in. Try again.',
  });
  const switching = useAction(async (accountId: string) => location.assign(await providerUrl(accountId)), {
    name: 'Switch account',
  });
  useLayoutEffect(() => pauseJobs, []);

  // A browser would open a file that misses the drop area, and that file may be hostile.
  const preventFileOpen = (event: Event) =>
    (event as DragEvent).dataTransfer?.types.includes('Files') && event.preventDefault();
  useWindowEvent('dragover', preventFileOpen);
  useWindowEvent('drop', preventFileOpen);

  const [, route = '', query = ''] = /^([^?]*)\??(.*)/.exec(fragment) ?? [];
  const [, asked, scanId] = route.split('/');
  const sections = SECTIONS.filter((each) => !('need' in each) || may[each.need]);
  const section = sections.find(({ path }) => path === asked)?.path ?? (may.scan ? '' : 'scans');
  const held = useLoaded(
    () => call<HeldScans>('GET', 'held'),
    (_, unchangedMs) => backOff(unchangedMs, section === 'review' ? 5000 : 20_000),
  );
  useLayoutEffect(() => void (section === 'review' && held.reload()), [section]);
  const heldCount = held.data?.scans.length
    ? `${held.data.scans.length}${held.data.has_more ? '+' : ''}`
    : '';
  return (
    <div class="shell">
      <header class="sidebar">
        <Brand />
        <nav aria-label="Main">
          {sections.map(({ path, label, Icon }) => (
            <a key={path} href={`#/${path}`} aria-current={path === section ? 'page' : undefined}>
              <Icon /> {label} {path === 'review' && heldCount && <span class="count">{heldCount}</span>}
            </a>
          ))}
        </nav>
        <div class="account">
          {account.other_accounts.length > 0 ? (
            <select
              aria-label="Account"
              value={account.account_id}
              onChange={({ currentTarget }) => switching.run(currentTarget.value)}
            >
              {[account, ...account.other_accounts].map(({ account_id, name }) => (
                <option key={account_id} value={account_id}>
                  {withoutReordering(name)}
                </option>
              ))}
            </select>
          ) : (
            <bdi title={account.name}>{withoutReordering(account.name)}</bdi>
          )}
          {account.email && (
            <bdi class="muted" title={account.role}>
              {account.email}
            </bdi>
          )}
          {unsent > 0 ? (
            <Confirm label="Sign out" question="Sign out, and drop the uploads?" act={endSession}>
              {pluralize(unsent, 'file')} will not be scanned.
            </Confirm>
          ) : (
            <button type="button" class="quiet" onClick={signOut.run}>
              <LogOut /> Sign out
            </button>
          )}
        </div>
      </header>
      <main>
        <ReportNotice report={signOut.report ?? switching.report} />
        <LeftReports />
        {section !== 'settings' && (secrets.webhook || secrets.keys.length > 0) && (
          <Notice tone="plain" title="A new key or secret waits to be copied">
            It is lost when this tab closes. <a href="#/settings">Show it</a>
          </Notice>
        )}
        {account.warning && (
          <Notice tone="warn" title="Real malware is not detected">
            This service has no official malware definitions, only a test signature for EICAR and any that
            were imported. Do not rely on its verdicts.
          </Notice>
        )}
        {section !== '' && unsent > 0 && (
          <Notice tone="plain" title={`${pluralize(unsent, 'upload')} not finished`}>
            Keep this tab open. <a href="#/">Show the uploads</a>
          </Notice>
        )}
        {section === '' && <NewScanPage account={account} />}
        {section === 'review' &&
          (scanId && may.review ? (
            <ReviewFilePage key={scanId} scanId={scanId} held={held} />
          ) : (
            <QueuePage held={held} />
          ))}
        {section === 'scans' &&
          (scanId ? <ScanPage key={scanId} scanId={scanId} /> : <ScansPage query={query} />)}
        {section === 'usage' && (account.account_id === GUARD_ACCOUNT_ID ? <UnmeteredPage /> : <UsagePage />)}
        {section === 'settings' && <SettingsPage account={account} />}
      </main>
    </div>
  );
}
