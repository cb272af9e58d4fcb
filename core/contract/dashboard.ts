import type { Role } from './members';
import type { Usage } from './responses';
import type { ListedScan } from './scan-list';
import type { PlanName } from './vocabulary';

/** Names the account that the page is showing. A page of another origin cannot set a header unasked. */
export const PAGE_HEADER = 'x-scangate-page';

export const SIGN_IN_FRAGMENT = '#/sign-in/';

export interface LinkPreview {
  account_name: string;
  needs_click: boolean;
  expires_at: string;
}

export interface SignedInAccount {
  account_id: string;
  name: string;
  role: Role;
  /** Null after a link without a member. */
  email: string | null;
  /** Those that this member can sign in to through the provider. */
  other_accounts: { account_id: string; name: string }[];
  /** Set while the service has no official definitions. */
  warning: string | null;
  /** The names that a scan's `policy` field may hold, `default` first. */
  policies: string[];
}

export interface Statement extends Usage {
  period_starts: string;
  billing: 'monthly' | 'annual';
  plan_cents: number;
  overage_cents: number;
  total_cents: number;
}

export interface UsageReport {
  /** The running period, priced as if it ended now. */
  current: Statement;
  /** The plan that takes over at the reset, if it is another. */
  next_plan: PlanName | null;
  overage_cents_per_scan: number;
  /** Every UTC date of the running period, the future ones too. */
  days: { date: string; scans: number }[];
  statements: Statement[];
}

/** The review queue, oldest first. */
export interface HeldScans {
  scans: ListedScan[];
  has_more: boolean;
}
