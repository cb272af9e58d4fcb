import { useState } from 'preact/hooks';
import type { SignedInAccount } from '../../core/contract/dashboard';
import type { OutputName, ScanType } from '../../core/contract/vocabulary';
import type { ScanOptions } from './job';

export const DEFAULT_CHECKS = 'Malware and content';

export const CHECKS: Record<string, ScanType[]> = {
  [DEFAULT_CHECKS]: ['virus', 'nsfw'],
  'Malware only': ['virus'],
  'Content only': ['nsfw'],
};

/** The Scan page's fields, as they are filled in. */
export interface Choices {
  url: string;
  policy: string;
  checks: string;
  webhookUrl: string;
  outputs: OutputName[];
}

const DEFAULTS: Choices = { url: '', policy: '', checks: DEFAULT_CHECKS, webhookUrl: '', outputs: [] };

export const optionsOf = ({ policy, checks, webhookUrl, outputs }: Choices): ScanOptions => ({
  scan_types: CHECKS[checks] ?? [],
  webhook_url: webhookUrl.trim() || undefined,
  policy: policy || undefined,
  outputs: outputs.length > 0 ? outputs : undefined,
});

/** They last through other pages and a reload. An address can hold a secret, so they end with the tab. */
export function useChoices({ account_id, policies }: SignedInAccount) {
  const read = (): Choices => {
    const stored = { ...DEFAULTS, ...JSON.parse(sessionStorage.getItem(account_id) ?? '{}') };
    return policies.includes(stored.policy) ? stored : { ...stored, policy: '' };
  };
  const [choices, setChoices] = useState(read);
  function choose(change: Partial<Choices>): void {
    sessionStorage.setItem(account_id, JSON.stringify({ ...read(), ...change }));
    setChoices(read());
  }
  const clearUrl = (url: string) => read().url === url && choose({ url: '' });
  return { choices, choose, clearUrl };
}

export const forgetChoices = (): void => sessionStorage.clear();
